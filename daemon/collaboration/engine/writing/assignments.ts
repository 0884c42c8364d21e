import type { Seat } from "../../../protocol/collaboration";
import { citationsIn } from "../draft/outline";
import { dialogueChecks } from "../gate/dialogue-checks";
import { todosFor } from "../gate/gate";
import type { Assignment } from "../mode";
import { analysisAssignment, owedToGate } from "../prompts/duties";
import { idsOf } from "../state/ledger";
import type { Run, State } from "../state/records";

/** The wording that depends on what the pair is to produce. */
export interface Tasks {
  proposeScope: string;
  testScope: string;
  analyse: string;
  write: string;
  revise: string;
  /** In place of the usual task of a drafting step. */
  drafting?: string;
}

export const ON_FINDINGS =
  "Fix each finding that is right, and dispute each that is wrong with item_respond: do not make a change that you think is a mistake just to be approved.";

export function writingAssignment(state: State, seat: Seat, tasks: Tasks): Assignment {
  switch (state.run.phase) {
    case "scope":
      return scopeAssignment(state, seat, tasks);
    case "analysis":
      return analysisAssignment(tasks.analyse);
    case "exchange":
      return exchangeAssignment(state, seat);
    default:
      return draftingAssignment(state, seat, tasks);
  }
}

function scopeAssignment(state: State, seat: Seat, tasks: Tasks): Assignment {
  // A comment is answered once there is something to discuss.
  const owed = todosFor(
    seat,
    dialogueChecks(state).filter(({ name }) => name !== "comments"),
  );
  const { proposeScope, testScope } = tasks;
  if (seat === "initiator") {
    return { task: proposeScope, owed, ending: "Call scope_set, then end your turn." };
  }
  const ending =
    "Call scope_set with the whole amended scope, or scope_accept. Then end your turn.";
  return { task: testScope, owed, ending };
}

function exchangeAssignment(state: State, seat: Seat): Assignment {
  const cited = state.messages.flatMap(({ text }) => citationsIn(text));
  const unchecked = state.evidence.filter(
    ({ id, addedBy, check, quoteChecked }) =>
      addedBy !== seat && !check && !quoteChecked && cited.includes(id),
  );
  const ids = idsOf(unchecked);
  const checks = ids
    ? [`Open the source of each of ${ids}, and record what you find with evidence_check.`]
    : [];
  const owed = [...todosFor(seat, dialogueChecks(state)), ...checks];
  const bothHaveSpoken = state.run.step.inPhase > 2;
  if (bothHaveSpoken) {
    return {
      task: "Bring the exchange to an end: drafting is next. Concede what the evidence shows, and hold what it does not. Open a new point only if the result would be wrong without it; you will also review the draft.",
      owed,
      ending: "Do what you owe, then end your turn.",
    };
  }
  return {
    task: "Compare your peer's work with yours. Where would it lead the user wrong? Send a challenge or a question for each point that could change the result, with your reasons; where you both agree, ask whether you share a blind spot. Concede what the evidence shows, and hold what it does not. Use item_raise for a disagreement that argument has not settled, an uncertainty that the reader must know of, or a task for your peer.",
    owed,
    ending: "Send your points with peer_send, then end your turn.",
  };
}

function draftingAssignment(state: State, seat: Seat, tasks: Tasks): Assignment {
  const editing = `The draft is at version ${state.run.draftVersion}: use that as base_version.`;
  return {
    task: `${tasks.drafting ?? draftingTask(state.run, seat, tasks)} ${editing}`,
    owed: owedToGate(state, seat),
    ending: "Call draft_submit, then end your turn.",
  };
}

function draftingTask({ synthesizer, draftVersion }: Run, seat: Seat, tasks: Tasks): string {
  if (seat === synthesizer) return draftVersion === 0 ? tasks.write : tasks.revise;
  return "The work cannot go to review until you have done what you owe, below. You may also correct the draft yourself with draft_patch, or comment on it with item_raise.";
}
