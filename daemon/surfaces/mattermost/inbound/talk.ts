import type { Thread } from "../../../protocol/conversation";
import { conversationMethods } from "../../../protocol/conversation-api";
import { BridgeError, invalidInput } from "../../../protocol/errors";
import { parseParams } from "../../../client/rpc";
import type { ChatRequest } from "../commands/command";
import type { Context } from "../context";
import { originOf } from "../outbound/turn-replies";
import type { JoinedThread } from "../threads";
import type { People } from "./people";
import { quotations } from "./quotations";

/** Ties a Mattermost thread to its conversation. */
export class Talk {
  constructor(
    private readonly context: Context,
    private readonly people: People,
  ) {}

  /** From here on, replies in the request's thread need no mention. */
  async join(request: ChatRequest): Promise<JoinedThread> {
    const { store, threads } = this.context;
    const place = await request.openThread();
    return threads.find(place.rootId) ?? store.write(() => threads.join(place, request.sentAt));
  }

  /** Undefined until the thread has had a turn or a setting. */
  conversation({ place }: ChatRequest): Thread | undefined {
    const { conversations, threads } = this.context;
    return place && conversations.find(threads.conversationOf(place.rootId));
  }

  existing(request: ChatRequest): Thread {
    const thread = this.conversation(request);
    if (thread) return thread;
    const advice =
      "No agent has worked in this thread. Send the command, with `!`, as a reply where one has.";
    throw new BridgeError("not_found", advice);
  }

  /** Begins the conversation, if there is none. */
  async configure(request: ChatRequest, settings: object): Promise<Thread> {
    const agent = this.conversation(request) ? undefined : request.agent;
    const { thread } = await this.join(request);
    const changes = parseParams(conversationMethods.configure, { thread, agent, ...settings });
    return this.context.conversations.configure(changes);
  }

  /** Adds to the running turn, or else queues one. */
  async steer(request: ChatRequest, text: string): Promise<void> {
    const joined = await this.join(request);
    const sender = { thread: joined.thread, idempotencyKey: request.key, origin: originOf(joined) };
    await this.context.conversations.steer({ ...sender, text });
  }

  /** The reason for a no may become a turn, which is then this post's. */
  async answer(request: ChatRequest, answer: { inquiry: string; answer: string }): Promise<void> {
    const sender = { idempotencyKey: request.key, origin: originOf(await this.join(request)) };
    await this.context.conversations.answer(answer, sender);
  }

  /** Queues a turn. Doing so again with the same request queues nothing. */
  async send(request: ChatRequest, text: string, goalBudget?: number): Promise<void> {
    const { store, threads, conversations } = this.context;
    const joined = await this.join(request);
    const hasConversation = this.conversation(request) !== undefined;
    // From the main box, a post can follow up a run that is told of under another root.
    const ofRun = request.isInMainBox ? threads.ofLatestRun(joined.rootId) : undefined;
    const source = request.isReply ? joined : ofRun;
    const quoted = source
      ? await quotations(this.context, this.people, source, request.sentAt, hasConversation)
      : "";
    if (!quoted && !text && !request.hasFiles) {
      const advice = "There is no request in this post. Reply with one, or with `!help`.";
      throw invalidInput(advice);
    }
    const words = text || (request.hasFiles ? "" : "(The user called you in, and added no words.)");
    await request.withFiles((paths) =>
      conversations.send(
        parseParams(conversationMethods.send, {
          thread: joined.thread,
          text: [quoted, words].filter(Boolean).join("\n\n"),
          attachments: paths.map((path) => ({ path })),
          agent: this.conversation(request) ? undefined : request.agent,
          goalBudget,
          idempotencyKey: request.key,
          origin: originOf(joined),
        }),
      ),
    );
    if (source) await store.write(() => threads.markQuoted(source.rootId, request.sentAt));
  }
}
