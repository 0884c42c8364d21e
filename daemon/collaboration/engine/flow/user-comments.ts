import { isDeepStrictEqual } from "node:util";
import { awaitsAnswer } from "../../../present/states";
import type { LedgerItem } from "../../../protocol/collaboration";
import { type collaborationMethods, MAX_QUOTE_CHARS } from "../../../protocol/collaboration-api";
import { BridgeError, invalidInput } from "../../../protocol/errors";
import type { ParsedParamsOf } from "../../../protocol/method";
import { addResponse, itemNamed, raiseItem, wordsOfUser } from "../state/ledger";
import type { StoredRun } from "../state/stored-run";
import { afterUserInput, requireUnfinished } from "./controls";

const MAX_COMMENTS_AND_REPLIES = 500;

type Request = ParsedParamsOf<typeof collaborationMethods.comment>;

/** Stores the user's comment or reply, and gives the item that now awaits an agent's answer. */
export function comment(stored: StoredRun, { text, replyTo, anchor }: Request): LedgerItem {
  requireUnfinished(stored);
  if (stored.state.ledger.flatMap(wordsOfUser).length >= MAX_COMMENTS_AND_REPLIES) {
    const message = `A run takes at most ${MAX_COMMENTS_AND_REPLIES} comments and replies. Guide the agents with say.`;
    throw new BridgeError("too_large", message);
  }
  const item =
    replyTo === undefined
      ? raiseComment(stored, text, anchor ? checkedAnchor(stored, anchor) : null)
      : reply(stored, replyTo, text);
  afterUserInput(stored);
  return item;
}

/** A request that is sent again before anyone has answered it adds nothing. */
function isRepeat(item: LedgerItem, text: string): boolean {
  return awaitsAnswer(item) && wordsOfUser(item).at(-1) === text;
}

function raiseComment(stored: StoredRun, text: string, anchor: LedgerItem["anchor"]): LedgerItem {
  const earlier = stored.state.ledger.find(
    (item) =>
      item.kind === "comment" && isRepeat(item, text) && isDeepStrictEqual(item.anchor, anchor),
  );
  return earlier ?? raiseItem(stored, { kind: "comment", raisedBy: "user", text, anchor });
}

function reply(stored: StoredRun, id: string, text: string): LedgerItem {
  const item = itemNamed(stored.state, id);
  if (!item) throw new BridgeError("not_found", `There is no item "${id}" to reply to.`);
  // It may have been settled while the user was typing. What was settled stays so.
  if (item.status !== "open") return raiseComment(stored, `About ${item.id}: ${text}`, item.anchor);
  if (item.kind === "question") {
    throw invalidInput(`${item.id} is a question for you. Answer it with decide.`);
  }
  return isRepeat(item, text) ? item : addResponse(stored, item, { by: "user", text });
}

function checkedAnchor(
  stored: StoredRun,
  given: NonNullable<Request["anchor"]>,
): LedgerItem["anchor"] {
  const { line, quote, file, version = stored.run.draftVersion } = given;
  if (file) {
    if (stored.run.repository !== null) return { version, line, quote: quote ?? "", file };
    throw invalidInput("This run has no code. Comment on a line of its draft.");
  }
  const draft = stored.draftAt(version);
  const lines = draft?.content.split("\n") ?? [];
  const words = lines[line - 1];
  if (words === undefined) {
    throw new BridgeError("not_found", `Version ${version} of the draft has no line ${line}.`);
  }
  return { version, line, quote: quote ?? words.trim().slice(0, MAX_QUOTE_CHARS) };
}
