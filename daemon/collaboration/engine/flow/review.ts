import { currentCandidateId } from "../gate/candidate";
import { evaluateGate } from "../gate/gate";
import type { StoredRun } from "../state/stored-run";
import { blockingFindings, closeItem, findById, openItems, raiseItem } from "../state/ledger";
import { type SealedReview, SEATS } from "../state/records";
import { noteReviewRound } from "./progress";
import { beginStep } from "./steps";

export function beginReview(stored: StoredRun): void {
  beginStep(stored, "review", SEATS, currentCandidateId(stored.state));
}

function beginRevision(stored: StoredRun): void {
  beginStep(stored, stored.mode.revisionPhase, [stored.run.synthesizer]);
}

/** Drops the review in progress, with any verdict already given, if its candidate has changed. */
export function voidStaleReview(stored: StoredRun): boolean {
  const { phase, step } = stored.run;
  if (phase !== "review" || step.candidateId === currentCandidateId(stored.state)) return false;
  stored.report("notice", null, null, "The review is void: what it was about has changed.");
  beginRevision(stored);
  return true;
}

/** Unseals both verdicts and runs the gate. This is the only place where a run completes. */
export function concludeReview(stored: StoredRun): void {
  if (voidStaleReview(stored)) return;

  const { step, spent } = stored.run;
  const blockedBefore = blockingFindings(stored.state.ledger);
  for (const { review } of step.parts) if (review) unseal(stored, review);
  stored.update({ spent: { ...spent, rounds: spent.rounds + 1 } });

  if (evaluateGate(stored.state).every((check) => check.passed)) {
    beginStep(stored, "done", []);
    stored.setStatus("completed");
    return;
  }
  noteReviewRound(stored, blockedBefore);
  beginRevision(stored);
}

function unseal(stored: StoredRun, { verdict, findings, closed }: SealedReview): void {
  const { seat, version, summary } = verdict;
  stored.add("verdicts", verdict);
  const outcome = verdict.verdict === "approve" ? "approved" : "asked to revise";
  stored.report("verdict", seat, String(version), `${outcome} version ${version}: ${summary}`);

  for (const { id, resolution } of closed) {
    const finding = findById(stored.state.ledger, id);
    if (finding) closeItem(stored, finding, { by: seat, resolution, status: "closed" });
  }
  for (const finding of findings) {
    const standing = openItems(stored.state.ledger, "finding").find(
      (open) => open.raisedBy === seat && open.text === finding.text,
    );
    if (standing) stored.change("ledger", { id: standing.id }, { blocking: finding.blocking });
    else raiseItem(stored, { kind: "finding", raisedBy: seat, ...finding });
  }
}
