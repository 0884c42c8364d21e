import type { Seat } from "../../../protocol/collaboration";
import { completeDraft } from "../../engine/draft/versions";
import { noteDraftingStep } from "../../engine/flow/progress";
import { beginReview } from "../../engine/flow/review";
import { beginStep } from "../../engine/flow/steps";
import { isUnchangedSinceReview } from "../../engine/gate/candidate";
import { checksBeforeReview, todosFor } from "../../engine/gate/gate";
import { hasNewsToActOn } from "../../engine/prompts/news";
import { otherSeat, type State } from "../../engine/state/records";
import type { StoredRun } from "../../engine/state/stored-run";
import { renderReview } from "./document";

/** A review has no scope to agree on and no draft to write: the seats settle a list. */
export function advanceList(stored: StoredRun): void {
  noteDraftingStep(stored);
  const judge = nextJudge(stored.state);
  if (judge) {
    beginStep(stored, "exchange", [judge]);
    return;
  }
  completeDraft(stored, stored.run.synthesizer);
  beginReview(stored);
}

/** Who has to work on the list before it can be put to both; nobody if it is settled. */
function nextJudge(state: State): Seat | undefined {
  const { step, synthesizer } = state.run;
  const first = otherSeat(
    step.parts.length === 1 ? (step.parts[0]?.seat ?? synthesizer) : synthesizer,
  );
  const checks = checksBeforeReview(state);
  const isNeeded = (seat: Seat) => todosFor(seat, checks).length > 0 || hasNewsToActOn(state, seat);
  return [first, otherSeat(first)].find(isNeeded) ?? (isListUnchanged(state) ? first : undefined);
}

function isListUnchanged(state: State): boolean {
  return listOf(state) === state.draft?.content && isUnchangedSinceReview(state);
}

export function listOf(state: State): string {
  return renderReview({ ...state, overview: state.run.overview });
}
