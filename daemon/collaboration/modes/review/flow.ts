import type { Seat } from "../../../protocol/collaboration";
import { saveVersion } from "../../engine/draft/versions";
import { noteDraftingStep } from "../../engine/flow/progress";
import { beginReview } from "../../engine/flow/review";
import { beginStep } from "../../engine/flow/steps";
import { isUnchangedSinceReview } from "../../engine/gate/candidate";
import { checksBeforeReview, todosFor } from "../../engine/gate/gate";
import { unseenNews } from "../../engine/prompts/news";
import type { StoredRun } from "../../engine/state/stored-run";
import { otherSeat, type State } from "../../engine/state/records";
import { codeFindingsOf, renderList } from "./findings";

/** A review has no scope to agree on and no draft to write: the seats settle a list. */
export function advanceList(stored: StoredRun): void {
  noteDraftingStep(stored);
  const judge = nextJudge(stored.state);
  if (judge) {
    beginStep(stored, "exchange", [judge]);
    return;
  }
  writeOutList(stored);
  beginReview(stored);
}

/** Who has to work on the list before it can be put to both; nobody if it is settled. */
function nextJudge(state: State): Seat | undefined {
  const { step, synthesizer } = state.run;
  const first = otherSeat(
    step.parts.length === 1 ? (step.parts[0]?.seat ?? synthesizer) : synthesizer,
  );
  const checks = checksBeforeReview(state);
  const isNeeded = (seat: Seat) =>
    todosFor(seat, checks).length > 0 || unseenNews(state, seat).some((news) => news.needsTurn);
  return [first, otherSeat(first)].find(isNeeded) ?? (isListUnchanged(state) ? first : undefined);
}

function isListUnchanged(state: State): boolean {
  return listOf(state) === state.draft?.content && isUnchangedSinceReview(state);
}

export function listOf({ snapshot, ledger }: State): string {
  return snapshot ? renderList(snapshot, codeFindingsOf(ledger)) : "";
}

function writeOutList(stored: StoredRun): void {
  const { state } = stored;
  const list = listOf(state);
  if (list === state.draft?.content) return;
  saveVersion(
    stored,
    state.run.synthesizer,
    list,
    "The list of findings, written out by the bridge",
  );
}
