import type { Seat } from "../../protocol/collaboration";
import { isUnchangedSinceReview } from "../gate/candidate";
import { dialogueChecks } from "../gate/dialogue-checks";
import { checksBeforeReview, todosFor } from "../gate/gate";
import { unseenNews } from "../prompts/news";
import { nextJudge, writeOutList } from "../review/flow";
import type { Board } from "../state/board";
import { otherSeat, SEATS, type State } from "../state/records";
import { noteDraftingStep } from "./progress";
import { beginReview, concludeReview } from "./review";
import { beginStep, isChallengeNext } from "./steps";

const MAX_EXCHANGE_TURNS = 6;

/** Moves on from a step whose parts are all done. */
export function advance(board: Board): void {
  const { mode, phase, step, synthesizer } = board.run;
  if (mode === "review" && phase !== "review") {
    advanceList(board);
    return;
  }
  switch (phase) {
    case "scope":
      if (step.inPhase === 1) beginStep(board, "scope", ["peer"]);
      else beginStep(board, "analysis", SEATS);
      return;
    case "analysis":
      // The challenger goes first, so that the synthesizer ends the exchange and starts the draft.
      beginStep(board, "exchange", [otherSeat(synthesizer)]);
      return;
    case "exchange": {
      const speaker = nextSpeaker(board.state);
      if (speaker) beginStep(board, "exchange", [speaker]);
      else beginStep(board, "draft", board.state.code?.split ? SEATS : [synthesizer]);
      return;
    }
    case "draft":
    case "revise": {
      noteDraftingStep(board);
      const editor = nextEditor(board.state);
      if (editor) beginStep(board, phase, [editor]);
      else beginReview(board);
      return;
    }
    case "review":
      concludeReview(board);
      return;
    case "done":
      return;
  }
}

/** A review has no scope to agree on and no draft to write: the seats settle a list. */
function advanceList(board: Board): void {
  noteDraftingStep(board);
  const judge = nextJudge(board.state);
  if (judge) {
    beginStep(board, "exchange", [judge]);
    return;
  }
  writeOutList(board);
  beginReview(board);
}

function nextSpeaker(state: State): Seat | undefined {
  const { step, synthesizer } = state.run;
  if (step.inPhase >= MAX_EXCHANGE_TURNS) return undefined;

  const listener = step.parts.some(({ seat }) => seat === "peer") ? "initiator" : "peer";
  if (step.inPhase === 1) return listener;

  const checks = dialogueChecks(state);
  const owes = (seat: Seat) => todosFor(seat, checks).length > 0;
  // What only the synthesizer owes, it can settle in the turn in which it drafts.
  if (!owes(otherSeat(synthesizer))) return undefined;
  return owes(listener) ? listener : otherSeat(listener);
}

function nextEditor(state: State): Seat | undefined {
  const { synthesizer } = state.run;
  if (isChallengeNext(state.run)) return otherSeat(synthesizer);

  const checks = checksBeforeReview(state);
  const owing = [otherSeat(synthesizer), synthesizer].find(
    (seat) => todosFor(seat, checks).length > 0,
  );
  if (owing) return owing;
  const hasNews = unseenNews(state, synthesizer).some((news) => news.needsTurn);
  return hasNews || isUnchangedSinceReview(state) ? synthesizer : undefined;
}
