import { currentCandidateId } from "../gate/candidate";
import { evaluateGate } from "../gate/gate";
import type { Board } from "../state/board";
import { blockingFindings, closeItem, findById, openItems, raiseItem } from "../state/ledger";
import { type SealedReview, SEATS } from "../state/records";
import { noteReviewRound } from "./progress";
import { beginStep } from "./steps";

export function beginReview(board: Board): void {
  beginStep(board, "review", SEATS, currentCandidateId(board.state));
}

function beginRevision(board: Board): void {
  const { mode, synthesizer } = board.run;
  beginStep(board, mode === "review" ? "exchange" : "revise", [synthesizer]);
}

/** Drops the review in progress, with any verdict already given, if its candidate has changed. */
export function voidStaleReview(board: Board): boolean {
  const { phase, step } = board.run;
  if (phase !== "review" || step.candidateId === currentCandidateId(board.state)) return false;
  board.report("notice", null, null, "The review is void: what it was about has changed.");
  beginRevision(board);
  return true;
}

/** Unseals both verdicts and runs the gate. This is the only place where a run completes. */
export function concludeReview(board: Board): void {
  if (voidStaleReview(board)) return;

  const { step, spent } = board.run;
  const blockedBefore = blockingFindings(board.state.ledger);
  for (const { review } of step.parts) if (review) unseal(board, review);
  board.update({ spent: { ...spent, rounds: spent.rounds + 1 } });

  if (evaluateGate(board.state).every((check) => check.passed)) {
    beginStep(board, "done", []);
    board.setStatus("completed");
    return;
  }
  noteReviewRound(board, blockedBefore);
  beginRevision(board);
}

function unseal(board: Board, { verdict, findings, closed }: SealedReview): void {
  const { seat, version, summary } = verdict;
  board.add("verdicts", verdict);
  const outcome = verdict.verdict === "approve" ? "approved" : "asked to revise";
  board.report("verdict", seat, String(version), `${outcome} version ${version}: ${summary}`);

  for (const { id, resolution } of closed) {
    const finding = findById(board.state.ledger, id);
    if (finding) closeItem(board, finding, { by: seat, resolution, status: "closed" });
  }
  for (const finding of findings) {
    const standing = openItems(board.state.ledger, "finding").find(
      (open) => open.raisedBy === seat && open.text === finding.text,
    );
    if (standing) board.change("ledger", { id: standing.id }, { blocking: finding.blocking });
    else raiseItem(board, { kind: "finding", raisedBy: seat, ...finding });
  }
}
