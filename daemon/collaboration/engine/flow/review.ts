import { challengeInWords } from "../challenge";
import { completeDraft } from "../draft/versions";
import { currentCandidateId, workIdOf } from "../gate/candidate";
import { evaluateGate } from "../gate/gate";
import { hasNewsToActOn } from "../prompts/news";
import { blockingFindings, closeItem, findById, openItems, raiseItem } from "../state/ledger";
import {
  isShort,
  otherSeat,
  type SealedReview,
  SEATS,
  type State,
  type VerdictRecord,
} from "../state/records";
import type { StoredRun } from "../state/stored-run";
import { noteReviewRound } from "./progress";
import { beginStep, updatePart } from "./steps";

export function beginReview(stored: StoredRun): void {
  beginStep(stored, "review", SEATS, currentCandidateId(stored.state));
}

/** In a short run. The challenger needs no turn if it has approved this very work already. */
export function passToChallenger(stored: StoredRun, approval: SealedReview): void {
  const { state } = stored;
  const { seat: author, round } = approval.verdict;
  const challenger = otherSeat(author);
  const earlier = state.verdicts.findLast(({ seat }) => seat === challenger);
  if (earlier?.verdict === "approve" && !hasNewsToActOn(state, challenger)) {
    const own = { ...onCandidate(state, approval.verdict), round: round - 1 };
    const theirs = onCandidate(state, earlier);
    if (passesGate({ ...state, verdicts: [own, theirs] })) {
      stored.change("verdicts", { turnId: theirs.turnId }, theirs);
      unseal(stored, { ...approval, verdict: own });
      complete(stored);
      return;
    }
  }
  beginReview(stored);
  const verdict = onCandidate(state, approval.verdict);
  updatePart(stored, author, { done: true, review: { ...approval, verdict } });
}

/** A verdict on the work as it is now is a verdict on the candidate. Any other stays as it is. */
function onCandidate(state: State, verdict: VerdictRecord): VerdictRecord {
  const isCurrent = verdict.workId === workIdOf(state);
  return isCurrent ? { ...verdict, candidateId: currentCandidateId(state) } : verdict;
}

export function wasTurnedDown({ verdicts }: State, workId: string): boolean {
  return verdicts.some((given) => given.verdict === "revise" && given.workId === workId);
}

function beginRevision(stored: StoredRun): void {
  const { run, mode } = stored;
  beginStep(stored, isShort(run) ? "revise" : mode.thorough.revisionPhase, [run.synthesizer]);
}

/** Drops the review in progress, with any verdict already given, if its candidate has changed. */
export function voidStaleReview(stored: StoredRun): boolean {
  const { phase, step } = stored.run;
  if (phase !== "review" || step.candidateId === currentCandidateId(stored.state)) return false;
  stored.notice("The review is void: what it was about has changed.");
  beginRevision(stored);
  return true;
}

/** Unseals both verdicts and runs the gate. */
export function concludeReview(stored: StoredRun): void {
  // A challenger in a short run may edit, and then the author's verdict is on other work.
  if (isShort(stored.run)) completeDraft(stored, otherSeat(stored.run.synthesizer));
  else if (voidStaleReview(stored)) return;

  const { step, spent } = stored.run;
  const blockedBefore = blockingFindings(stored.state.ledger);
  for (const { review } of step.parts) {
    if (review) unseal(stored, { ...review, verdict: onCandidate(stored.state, review.verdict) });
  }
  stored.update({ spent: { ...spent, rounds: spent.rounds + 1 } });

  if (passesGate(stored.state)) {
    complete(stored);
    return;
  }
  noteReviewRound(stored, blockedBefore);
  beginRevision(stored);
}

function passesGate(state: State): boolean {
  return evaluateGate(state).every((check) => check.passed);
}

/** This is the only place where a run completes. */
function complete(stored: StoredRun): void {
  beginStep(stored, "done", []);
  stored.update({ challenge: challengeInWords(stored) });
  stored.setStatus("completed");
}

function unseal(stored: StoredRun, { verdict, findings, closed }: SealedReview): void {
  const { seat, version, summary } = verdict;
  stored.add("verdicts", verdict);
  const outcome = verdict.verdict === "approve" ? "approved" : "asked to revise";
  stored.report("verdict", seat, String(version), `${outcome} version ${version}: ${summary}`);

  for (const { id, resolution } of closed) {
    const finding = findById(stored.state.ledger, id);
    if (finding) closeItem(stored, finding, { by: seat, resolution });
  }
  for (const finding of findings) {
    const own = openItems(stored.state.ledger, "finding", seat);
    const standing = own.find(({ text }) => text === finding.text);
    if (standing) stored.change("ledger", { id: standing.id }, { blocking: finding.blocking });
    else raiseItem(stored, { kind: "finding", raisedBy: seat, ...finding });
  }
}
