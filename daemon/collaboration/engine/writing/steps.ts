import type { Seat } from "../../../protocol/collaboration";
import { noteDraftingStep } from "../flow/progress";
import { beginReview } from "../flow/review";
import { beginStep } from "../flow/steps";
import { isUnchangedSinceReview } from "../gate/candidate";
import { dialogueChecks } from "../gate/dialogue-checks";
import { checksBeforeReview, todosFor } from "../gate/gate";
import { hasNewsToActOn } from "../prompts/news";
import { otherSeat, SEATS, type State } from "../state/records";
import type { StoredRun } from "../state/stored-run";

const MAX_EXCHANGE_TURNS = 6;

/** From the scope to the review. `drafters` are those who write next, if not the usual one. */
export function advanceWriting(stored: StoredRun, drafters?: readonly Seat[]): void {
  const { phase, step, synthesizer } = stored.run;
  switch (phase) {
    case "scope":
      if (step.inPhase === 1) beginStep(stored, "scope", ["peer"]);
      else beginStep(stored, "analysis", SEATS);
      return;
    case "analysis":
      // The challenger goes first, so that the synthesizer ends the exchange and starts the draft.
      beginStep(stored, "exchange", [otherSeat(synthesizer)]);
      return;
    case "exchange": {
      const speaker = nextSpeaker(stored.state);
      if (speaker) beginStep(stored, "exchange", [speaker]);
      else beginStep(stored, "draft", drafters ?? [synthesizer]);
      return;
    }
    case "draft":
    case "revise": {
      noteDraftingStep(stored);
      const editors = drafters ?? nextEditor(stored.state);
      if (editors) beginStep(stored, phase, editors);
      else beginReview(stored);
    }
  }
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

function nextEditor(state: State): [Seat] | undefined {
  const { synthesizer } = state.run;
  const checks = checksBeforeReview(state);
  const owing = [otherSeat(synthesizer), synthesizer].find(
    (seat) => todosFor(seat, checks).length > 0,
  );
  if (owing) return [owing];
  const hasNews = hasNewsToActOn(state, synthesizer);
  return hasNews || isUnchangedSinceReview(state) ? [synthesizer] : undefined;
}
