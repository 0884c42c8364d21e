// The steps of a quick or standard run. The author only ever writes, and the challenger reviews.
import { workIdOf } from "../gate/candidate";
import { checksBeforeReview, todosFor } from "../gate/gate";
import type { ShortFlow } from "../mode";
import { hasNewsToActOn } from "../prompts/news";
import { type SealedReview, SEATS, type State } from "../state/records";
import type { StoredRun } from "../state/stored-run";
import { noteDraftingStep } from "./progress";
import { passToChallenger, wasTurnedDown } from "./review";
import { beginStep, partOf } from "./steps";

export function beginShort(stored: StoredRun, { scope }: ShortFlow): void {
  stored.update({ scope: stored.run.scope ?? scope });
  if (stored.run.depth === "standard") beginStep(stored, "analysis", SEATS);
  else beginWriting(stored);
}

export function advanceShort(stored: StoredRun): void {
  if (stored.run.phase === "analysis") {
    unsealCriteria(stored);
    beginWriting(stored);
    return;
  }
  noteDraftingStep(stored);
  const { run } = stored;
  const { review: approval } = partOf(run, run.synthesizer);
  if (approval && isReadyForChallenger(stored.state, approval)) passToChallenger(stored, approval);
  else beginStep(stored, run.phase, [run.synthesizer]);
}

function beginWriting(stored: StoredRun): void {
  const { follows, synthesizer } = stored.run;
  beginStep(stored, follows === null ? "draft" : "revise", [synthesizer]);
}

function unsealCriteria(stored: StoredRun): void {
  const { scope, step } = stored.run;
  if (!scope) return;
  const added = step.parts.flatMap(({ criteria = [] }) => criteria);
  stored.update({ scope: { ...scope, criteria: [...new Set([...scope.criteria, ...added])] } });
}

function isReadyForChallenger(state: State, approval: SealedReview): boolean {
  const author = state.run.synthesizer;
  const workId = workIdOf(state);
  return (
    approval.verdict.workId === workId &&
    todosFor(author, checksBeforeReview(state)).length === 0 &&
    !hasNewsToActOn(state, author) &&
    !wasTurnedDown(state, workId)
  );
}
