import type { Seat } from "../../protocol/collaboration";
import type { Failure, TurnResult } from "../../protocol/turn";
import { checksWithinTurn, todosFor } from "../gate/gate";
import { ownNewsKeys } from "../prompts/news";
import type { Board } from "../state/board";
import { openItems } from "../state/ledger";
import { messageHash, postMessage } from "../state/messages";
import { isDrafting, isFinal, type SealedReview, type Setback } from "../state/records";
import { MAX_MESSAGE_CHARS } from "../tools/dialogue-tools";
import type { Caller } from "../tools/tool";
import { budgetedTokens } from "./budget";
import type { PlannedTurn } from "./plan";
import { partOf, updatePart } from "./steps";

export function closeTurn(board: Board, turnId: string, result: TurnResult): void {
  const [turn] = board.all("turns", { id: turnId });
  if (!turn) throw new Error(`Turn ${turnId} is not in the database.`);
  const failure = result.status === "failed" ? result.failure : null;
  board.change("turns", { id: turnId }, { outcome: result.status, failure, endedAt: board.now() });
  board.remove("leases", { turnId });
  board.events.push({
    type: "turn_ended",
    seat: turn.seat,
    turnId,
    outcome: result.status,
    tokens: budgetedTokens(turn.usage),
  });
}

/** Stores how a turn ended and what that means for its step. */
export function endTurn(
  board: Board,
  { record, prompt }: PlannedTurn,
  caller: Caller,
  result: TurnResult,
): void {
  const { seat } = record;
  closeTurn(board, record.id, result);
  if (isFinal(board.run.status) || result.status === "interrupted") return;

  const stepGoesOn = board.run.step.number === record.step;
  if (result.status === "failed") {
    if (stepGoesOn) noteFailure(board, seat, result.failure);
    return;
  }
  if (stepGoesOn) judgePart(board, caller, result.text);

  // Only now do the messages in the prompt count as delivered.
  const { seen } = board.state.seats[seat];
  const known = new Set([...seen, ...prompt.newsKeys, ...ownNewsKeys(board.state, seat)]);
  board.change("seats", { seat }, { seen: [...known] });
}

function addSetback(board: Board, seat: Seat, setback: Setback): void {
  updatePart(board, seat, { setbacks: [...partOf(board.run, seat).setbacks, setback] });
  board.report("notice", seat, null, setback.message);
}

function noteFailure(board: Board, seat: Seat, failure: Failure): void {
  const hadSession = board.state.seats[seat].resume !== null;
  if (hadSession && ["session_lost", "context_full"].includes(failure.code)) {
    board.change("seats", { seat }, { resume: null, sessionId: null, seen: [] });
    const why = failure.code === "session_lost" ? "is gone" : "is full";
    board.report(
      "notice",
      seat,
      null,
      `Its session ${why}. A fresh one is given the record so far.`,
    );
    if (failure.code === "session_lost") return;
  }
  addSetback(board, seat, failure);
}

function judgePart(board: Board, caller: Caller, finalText: string): void {
  const { seat } = caller;
  const { phase, synthesizer } = board.run;
  if (phase === "review") {
    judgeReview(board, seat, caller.review);
    return;
  }
  if (phase === "exchange") {
    if (!caller.sentMessage) relayProse(board, seat, finalText);
    updatePart(board, seat, { done: true });
    return;
  }

  const isHelping = isDrafting(phase) && seat !== synthesizer;
  const helped = isHelping && todosFor(seat, checksWithinTurn(board.state)).length === 0;
  const asked = openItems(board.state.ledger, "question").some(({ raisedBy }) => raisedBy === seat);
  if (helped || partOf(board.run, seat).submitted) {
    updatePart(board, seat, { done: true });
  } else if (!asked) {
    const message = "The turn ended without the tool calls that this step needs.";
    addSetback(board, seat, { code: "left_undone", message });
  }
}

function judgeReview(board: Board, seat: Seat, review: SealedReview | null): void {
  if (!review) {
    const message = "The turn ended with no call to review_submit, and prose is not a verdict.";
    addSetback(board, seat, { code: "left_undone", message });
  } else if (review.verdict.verdict === "could_not_review") {
    board.add("verdicts", review.verdict);
    const message = `It could not review the candidate: ${review.verdict.summary}`;
    addSetback(board, seat, { code: "could_not_review", message });
  } else {
    updatePart(board, seat, { done: true, review });
  }
}

/** A model that argues in prose instead of calling peer_send is still heard by its peer. */
function relayProse(board: Board, author: Seat, prose: string): void {
  const note = { author, kind: "note", text: prose.trim().slice(0, MAX_MESSAGE_CHARS) } as const;
  const isRepeat = board.state.messages.some(({ hash }) => hash === messageHash(note));
  if (note.text !== "" && !isRepeat) postMessage(board, note);
}
