import * as z from "zod";
import type { Seat } from "../../../protocol/collaboration";
import { describeMessage } from "../prompts/describe";
import { visibleTo } from "../prompts/news";
import { Refusal } from "../refusal";
import { findById, idsOf, openItems, raiseItem } from "../state/ledger";
import { messageHash, postMessage } from "../state/messages";
import type { MessageRecord } from "../state/records";
import { defineTool, DISCUSSING, offset, page, text } from "./tool";

export const MAX_MESSAGE_CHARS = 20_000;
const MAX_MESSAGES_PER_SEAT = 300;
/** A message this far down a chain of replies cannot ask for another. */
const MAX_REPLY_DEPTH = 3;
const MAX_OPEN_QUESTIONS = 3;

function depthOf(message: MessageRecord | undefined, messages: MessageRecord[]): number {
  if (!message) return 0;
  const parent = messages.find(({ id }) => id === message.replyTo);
  return 1 + depthOf(parent, messages);
}

function findParent(messages: MessageRecord[], id: string, seat: Seat): MessageRecord {
  const parent = findById(messages, id);
  if (parent && parent.author !== seat) return parent;
  const owed = messages.filter(({ pending, author }) => pending && author !== seat);
  throw new Refusal(
    `reply_to must be the id of a message that you received, such as "M3". Waiting for your reply: ${idsOf(owed) || "none"}. To answer a ledger item, use item_respond.`,
  );
}

const peerSend = defineTool({
  name: "peer_send",
  description:
    "Send your peer a message, which it reads on its next turn. A question or a challenge blocks the result until a reply refers to it. Do not wait for the reply: end your turn.",
  phases: ["scope", ...DISCUSSING],
  input: z.strictObject({
    kind: z.enum(["note", "question", "challenge", "reply"]),
    text: text(MAX_MESSAGE_CHARS),
    reply_to: z.string().optional().describe("The id of the message that this answers."),
  }),
  run(input, stored, caller) {
    const { messages } = stored.state;
    if (input.kind === "reply" && input.reply_to === undefined) {
      throw new Refusal('A reply needs reply_to, such as "M3". Otherwise send it as a note.');
    }
    const parent =
      input.reply_to === undefined ? undefined : findParent(messages, input.reply_to, caller.seat);
    const wantsReply = input.kind === "question" || input.kind === "challenge";
    const pending = wantsReply && depthOf(parent, messages) < MAX_REPLY_DEPTH;
    const fields = { author: caller.seat, kind: input.kind, text: input.text, pending };
    const message = { ...fields, replyTo: parent?.id ?? null };

    caller.sentMessage = true;
    const earlier = messages.find(({ hash }) => hash === messageHash(message));
    if (earlier) return `You already sent this as ${earlier.id}. It was not sent again.`;
    if (messages.filter(({ author }) => author === caller.seat).length >= MAX_MESSAGES_PER_SEAT) {
      if (!parent?.pending) throw new Refusal("You have sent too many messages. Finish the draft.");
    }

    const { id } = postMessage(stored, message);
    return wantsReply && !pending
      ? `Sent as ${id}, but this thread is too long to demand another reply. If you still differ, raise a disagreement with item_raise.`
      : `Sent as ${id}.`;
  },
});

const peerMessages = defineTool({
  name: "peer_messages",
  effect: "reads",
  description: "Read earlier messages again. New ones are always in your prompt.",
  input: z.strictObject({ id: z.string().optional().describe("Only this message."), offset }),
  run(input, stored, { seat }) {
    const { messages } = visibleTo(stored.state, seat);
    const one = input.id === undefined ? undefined : findById(messages, input.id);
    if (input.id !== undefined && !one) {
      throw new Refusal("There is no such message. Leave out id to read them all.");
    }
    const described = (one ? [one] : messages).map((message) => describeMessage(message, seat));
    return page(described.join("\n\n") || "No messages yet.", input.offset, "peer_messages");
  },
});

export const askUser = defineTool({
  name: "ask_user",
  description:
    "Ask the user something that only they can know or decide. The run stops until they answer, so use it rarely. End your turn afterwards.",
  phases: ["scope", "analysis", ...DISCUSSING],
  oncePerStep: true,
  input: z.strictObject({ question: text(4000) }),
  run({ question }, stored, { seat }) {
    if (openItems(stored.state.ledger, "question", seat).length >= MAX_OPEN_QUESTIONS) {
      throw new Refusal("The user has enough of your questions to answer. End your turn.");
    }
    raiseItem(stored, { kind: "question", raisedBy: seat, text: question });
    return "Asked. End your turn; the answer will be in a later prompt.";
  },
});

export const dialogueTools = [peerSend, peerMessages, askUser];
