import { isOver } from "../../../present/run";
import type { Seat } from "../../../protocol/collaboration";
import type { Failure, TurnResult } from "../../../protocol/turn";
import { checksWithinTurn, todosFor } from "../gate/gate";
import { ownNewsKeys } from "../prompts/news";
import { openItems } from "../state/ledger";
import { messageHash, postMessage } from "../state/messages";
import { isDrafting, isShort, type SealedReview, type Setback } from "../state/records";
import type { StoredRun } from "../state/stored-run";
import { MAX_MESSAGE_CHARS } from "../tools/dialogue-tools";
import type { Caller } from "../tools/tool";
import { budgetedTokens } from "./budget";
import type { PlannedTurn } from "./plan";
import { partOf, updatePart } from "./steps";
import { isRoutine } from "./halts";

export function closeTurn(stored: StoredRun, turnId: string, result: TurnResult): void {
  const [turn] = stored.all("turns", { id: turnId });
  if (!turn) throw new Error(`Turn ${turnId} is not in the database.`);
  const failure = result.status === "failed" ? result.failure : null;
  stored.change(
    "turns",
    { id: turnId },
    { outcome: result.status, failure, endedAt: stored.now() },
  );
  stored.remove("leases", { turnId });
  stored.events.push({
    type: "turn_ended",
    seat: turn.seat,
    turnId,
    outcome: result.status,
    tokens: budgetedTokens(turn.usage),
  });
}

/** Stores how a turn ended and what that means for its step. */
export function endTurn(
  stored: StoredRun,
  { record, prompt }: PlannedTurn,
  caller: Caller,
  result: TurnResult,
): void {
  const { seat } = record;
  closeTurn(stored, record.id, result);
  if (isOver(stored.run) || result.status === "interrupted") return;

  const stepGoesOn = stored.run.step.number === record.step;
  if (result.status === "failed") {
    if (stepGoesOn) noteFailure(stored, seat, result.failure);
    return;
  }
  if (stepGoesOn) judgePart(stored, caller, result.text);

  // Only now do the messages in the prompt count as delivered.
  const { seen } = stored.state.seats[seat];
  const known = new Set([...seen, ...prompt.newsKeys, ...ownNewsKeys(stored.state, seat)]);
  stored.change("seats", { seat }, { seen: [...known] });
}

function addSetback(stored: StoredRun, seat: Seat, setback: Setback): void {
  updatePart(stored, seat, { setbacks: [...partOf(stored.run, seat).setbacks, setback] });
  stored.notice(setback.message, seat);
}

function noteFailure(stored: StoredRun, seat: Seat, failure: Failure): void {
  // A routine may try for days, which must not use up its turns.
  if (failure.code === "usage_limit" && isRoutine(stored.run)) {
    const { budget } = stored.run;
    stored.update({ budget: { ...budget, turns: budget.turns + 1 } });
  }
  const hadSession = stored.state.seats[seat].resume !== null;
  if (hadSession && ["session_lost", "context_full"].includes(failure.code)) {
    stored.change("seats", { seat }, { resume: null, sessionId: null, seen: [] });
    const why = failure.code === "session_lost" ? "is gone" : "is full";
    stored.notice(`Its session ${why}. A fresh one is given the record so far.`, seat);
    if (failure.code === "session_lost") return;
  }
  addSetback(stored, seat, failure);
}

function judgePart(stored: StoredRun, caller: Caller, finalText: string): void {
  const { seat } = caller;
  const { phase, synthesizer } = stored.run;
  if (phase === "review") {
    judgeReview(stored, seat, caller.review);
    return;
  }
  if (phase === "exchange") {
    if (!caller.sentMessage) relayProse(stored, seat, finalText);
    updatePart(stored, seat, { done: true });
    return;
  }

  const isAuthor = isShort(stored.run) && isDrafting(phase);
  if (isAuthor) updatePart(stored, seat, { review: caller.review, submitted: !!caller.review });

  const isHelping = isDrafting(phase) && seat !== synthesizer;
  const helped = isHelping && todosFor(seat, checksWithinTurn(stored.state)).length === 0;
  const asked = openItems(stored.state.ledger, "question", seat).length > 0;
  if (helped || partOf(stored.run, seat).submitted) {
    updatePart(stored, seat, { done: true });
  } else if (!asked) {
    const message = "The turn ended without the tool calls that this step needs.";
    addSetback(stored, seat, { code: "left_undone", message });
  }
}

function judgeReview(stored: StoredRun, seat: Seat, review: SealedReview | null): void {
  if (!review) {
    const message = "The turn ended with no call to review_submit, and prose is not a verdict.";
    addSetback(stored, seat, { code: "left_undone", message });
  } else if (review.verdict.verdict === "could_not_review") {
    stored.add("verdicts", review.verdict);
    const message = `It could not review the candidate: ${review.verdict.summary}`;
    addSetback(stored, seat, { code: "could_not_review", message });
  } else {
    updatePart(stored, seat, { done: true, review });
  }
}

/** A model that argues in prose instead of calling peer_send is still heard by its peer. */
function relayProse(stored: StoredRun, author: Seat, prose: string): void {
  const note = { author, kind: "note", text: prose.trim().slice(0, MAX_MESSAGE_CHARS) } as const;
  const isRepeat = stored.state.messages.some(({ hash }) => hash === messageHash(note));
  if (note.text !== "" && !isRepeat) postMessage(stored, note);
}
