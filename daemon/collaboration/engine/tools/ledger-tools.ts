import * as z from "zod";
import { awaitsAnswer } from "../../../present/states";
import type { LedgerItem, Seat } from "../../../protocol/collaboration";
import { anchorIn } from "../draft/patch";
import { isArguedOut } from "../gate/dialogue-checks";
import { describeEvidence, describeItem, describeScope } from "../prompts/describe";
import { describeDuties } from "../prompts/duties";
import { describeGoal } from "../prompts/instructions";
import { itemNews, visibleTo } from "../prompts/news";
import { Refusal } from "../refusal";
import {
  addResponse,
  closeItem,
  findById,
  idsOf,
  raiseItem,
  recordDecision,
  wordsOfUser,
} from "../state/ledger";
import { otherSeat } from "../state/records";
import type { StoredRun } from "../state/stored-run";
import { type Caller, defineTool, DISCUSSING, offset, page, text } from "./tool";

export const MAX_ITEM_CHARS = 4000;
const MAX_ITEMS_PER_SEAT = 200;
/** These need not be closed, so refusing a response could only force their withdrawal. */
const NEVER_ARGUED_OUT: LedgerItem["kind"][] = ["finding", "problem"];

const itemId = z.string().describe("Such as D1 or F2.");

function findOpenItem(stored: StoredRun, id: string): LedgerItem {
  const item = findById(stored.state.ledger, id);
  if (item?.status === "open") return item;
  const open = stored.state.ledger.filter(({ status }) => status === "open");
  const problem = item ? `${item.id} is already settled` : "There is no such item";
  throw new Refusal(
    `${problem}. Open items: ${idsOf(open) || "none"}. To answer a message, use peer_send.`,
  );
}

export const itemRaise = defineTool({
  name: "item_raise",
  description: [
    "Put something on the ledger. Only you, or the user, can close it.",
    "disagreement: a difference that matters to the result; it blocks until settled.",
    "uncertainty: one sentence on what could not be established; while open it must stand in the draft word for word.",
    "task: work for your peer, such as research or writing a section; it blocks until you close it.",
    "comment: a remark on a passage of the draft; it does not block.",
  ].join("\n"),
  phases: DISCUSSING,
  oncePerStep: true,
  input: z.strictObject({
    kind: z.enum(["disagreement", "uncertainty", "task", "comment"]),
    text: text(MAX_ITEM_CHARS),
    quote: text(1000).optional().describe("The words of the draft that it is about."),
  }),
  run({ kind, text: itemText, quote }, stored, { seat }) {
    if (kind === "comment" && quote === undefined) {
      throw new Refusal(
        "A comment needs a quote from the draft. For a general remark, use peer_send.",
      );
    }
    if (stored.all("ledger", { raisedBy: seat }).length >= MAX_ITEMS_PER_SEAT) {
      throw new Refusal("You have raised too many items. Settle the open ones and finish.");
    }
    const { id } = raiseItem(stored, {
      kind,
      raisedBy: seat,
      text: itemText,
      assignee: kind === "task" ? otherSeat(seat) : null,
      anchor: quote === undefined ? null : anchorIn(stored.state.draft, quote),
    });
    return `Recorded as ${id}.`;
  },
});

export const itemRespond = defineTool({
  name: "item_respond",
  description: "Answer a finding, disagreement, task or comment: what you did, or why you object.",
  phases: DISCUSSING,
  oncePerStep: true,
  input: z.strictObject({ id: itemId, text: text(MAX_ITEM_CHARS) }),
  // The same words, such as "Done.", may well answer the user's next reply too.
  occasion({ id }, stored) {
    const item = findById(stored.state.ledger, id);
    return item ? wordsOfUser(item).length : 0;
  },
  run(input, stored, caller) {
    const item = findOpenItem(stored, input.id);
    if (awaitsAnswer(item)) {
      requireShown(item, stored, caller);
    } else if (!NEVER_ARGUED_OUT.includes(item.kind) && isArguedOut(item)) {
      throw new Refusal(
        `${item.id} has been argued enough. Whoever raised it now closes it with item_close, or asks the user with ask_user.`,
      );
    }
    addResponse(stored, item, { by: caller.seat, text: input.text });
    return `Response to ${item.id} recorded.`;
  },
});

/** What was written before the user's words were read is no answer to them. */
function requireShown(item: LedgerItem, stored: StoredRun, { seat, shown }: Caller): void {
  const { key, text: description } = itemNews(stored.state, item, seat);
  if (shown.has(key) || stored.state.seats[seat].seen.includes(key)) return;
  shown.add(key);
  throw new Refusal(
    `Not recorded: the user has written on ${item.id} since your turn began. Take that in, then call item_respond again.\n${description}`,
  );
}

/** Nothing but item_respond may take the place of an answer to the user. */
export function requireUserAnswered(item: LedgerItem): void {
  if (awaitsAnswer(item)) {
    throw new Refusal(`The user awaits an answer on ${item.id}. Give it with item_respond first.`);
  }
}

function requireCloser(item: LedgerItem, seat: Seat): void {
  requireUserAnswered(item);
  if (item.raisedBy !== seat) {
    throw new Refusal(
      `Only whoever raised ${item.id}, or the user, can close it. Make your case with item_respond.`,
    );
  }
  if (item.kind === "finding") {
    throw new Refusal(
      `Close ${item.id} in your next review, with close_findings of review_submit.`,
    );
  }
}

export const itemClose = defineTool({
  name: "item_close",
  description:
    "Close an item that you raised. A disagreement may be closed as dissent: your resolution must then stand in the draft word for word.",
  phases: DISCUSSING,
  oncePerStep: true,
  input: z.strictObject({
    id: itemId,
    outcome: z.enum(["resolved", "dissent"]).default("resolved"),
    resolution: text(MAX_ITEM_CHARS).describe("How it was settled; for dissent, your position."),
  }),
  run({ id, outcome, resolution }, stored, { seat }) {
    const item = findOpenItem(stored, id);
    requireCloser(item, seat);
    if (outcome === "dissent" && item.kind !== "disagreement") {
      throw new Refusal('Only a disagreement can end as dissent. Use the outcome "resolved".');
    }
    const status = outcome === "dissent" ? "dissent" : "closed";
    closeItem(stored, item, { by: seat, resolution, status });
    recordDecision(stored, seat, item.id, resolution);
    return `${item.id} is settled.`;
  },
});

export const collaborationStatus = defineTool({
  name: "collaboration_status",
  effect: "reads",
  description:
    "What you still owe in this turn, with the scope, the ledger, the evidence and the goal.",
  input: z.strictObject({ offset }),
  run(input, stored, { seat }) {
    const state = visibleTo(stored.state, seat);
    const sections = [
      describeDuties(state, seat),
      state.run.scope ? describeScope(state.run.scope) : "No scope yet.",
      ...state.ledger.map((item) => describeItem(item, seat)),
      ...state.evidence.map((piece) => describeEvidence(piece, seat)),
      describeGoal(state),
    ];
    return page(sections.join("\n\n"), input.offset, "collaboration_status");
  },
});
