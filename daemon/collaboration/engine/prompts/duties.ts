import type { Seat } from "../../../protocol/collaboration";
import { shortId } from "../gate/candidate";
import { evaluateGate, todosFor } from "../gate/gate";
import type { Assignment } from "../mode";
import { openItems } from "../state/ledger";
import type { State } from "../state/records";
import { bullets } from "../text";

export function describeDuties(state: State, seat: Seat): string {
  const { task, owed, ending } = assignmentOf(state, seat);
  const debts = owed.length > 0 ? [`You owe:\n${bullets(owed)}`] : [];
  return [task, ...debts, `How to end: ${ending}`].join("\n\n");
}

export function describeEnding(state: State, seat: Seat): string {
  return assignmentOf(state, seat).ending;
}

function assignmentOf(state: State, seat: Seat): Assignment {
  const isReview = ["review", "done"].includes(state.run.phase);
  return isReview ? reviewAssignment(state, seat) : state.mode.assignment(state, seat);
}

export function analysisAssignment(task: string): Assignment {
  return { task, owed: [], ending: "Call analysis_submit, then end your turn." };
}

export function owedToGate(state: State, seat: Seat): string[] {
  return todosFor(
    seat,
    evaluateGate(state).filter(({ name }) => name !== "approvals"),
  );
}

function reviewAssignment(state: State, seat: Seat): Assignment {
  const { run, ledger } = state;
  const focus =
    run.spent.rounds === 0
      ? state.mode.firstReview
      : "Look at the open findings, at what has changed, and at whether any guidance from the user is followed. Raise a new blocking finding only for a real error.";
  const own = openItems(ledger, "finding").filter(({ raisedBy }) => raisedBy === seat);
  return {
    task: `Review the candidate above; you cannot edit it now. ${focus} Approve only if you would put your name to it as it stands. Ask to revise, with a blocking finding, for anything that would mislead the user; style is never blocking. If you were unable to review it, say could_not_review.`,
    owed: own.map(
      ({ id }) =>
        `Your finding ${id}: list it in close_findings if it is settled, or leave it open.`,
    ),
    ending: `Call review_submit with candidate_id "${shortId(run.step.candidateId ?? "")}", then end your turn. Approval in prose does not count.`,
  };
}
