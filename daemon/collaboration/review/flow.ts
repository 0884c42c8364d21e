import type { Seat } from "../../protocol/collaboration";
import { saveVersion } from "../draft/versions";
import { isUnchangedSinceReview } from "../gate/candidate";
import { checksBeforeReview, todosFor } from "../gate/gate";
import { unseenNews } from "../prompts/news";
import type { Board } from "../state/board";
import { otherSeat, type State } from "../state/records";
import { codeFindingsOf, renderList } from "./findings";

/** Who has to work on the list before it can be put to both; nobody if it is settled. */
export function nextJudge(state: State): Seat | undefined {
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

export function writeOutList(board: Board): void {
  const { state } = board;
  const list = listOf(state);
  if (list === state.draft?.content) return;
  saveVersion(
    board,
    state.run.synthesizer,
    list,
    "The list of findings, written out by the bridge",
  );
}
