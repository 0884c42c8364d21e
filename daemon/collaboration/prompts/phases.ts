import type { Seat } from "../../protocol/collaboration";
import { CHALLENGE_TASK, CODING_TASKS, DESCRIBE_TASK, SPLIT_TASK } from "../coding/tasks";
import { shortId } from "../gate/candidate";
import { dialogueChecks } from "../gate/dialogue-checks";
import { evaluateGate, todosFor } from "../gate/gate";
import { REVIEW_TASKS } from "../review/tasks";
import { openItems } from "../state/ledger";
import type { State } from "../state/records";
import { bullets } from "../text";
import { reportTasks, type Tasks } from "./tasks";

/** What a seat is asked to do in the current step. */
interface Assignment {
  task: string;
  owed: string[];
  ending: string;
}

export function describeDuties(state: State, seat: Seat): string {
  const { task, owed, ending } = assignmentOf(state, seat);
  const debts = owed.length > 0 ? [`You owe:\n${bullets(owed)}`] : [];
  return [task, ...debts, `How to end: ${ending}`].join("\n\n");
}

export function describeEnding(state: State, seat: Seat): string {
  return assignmentOf(state, seat).ending;
}

function assignmentOf(state: State, seat: Seat): Assignment {
  switch (state.run.phase) {
    case "scope":
      return scopeAssignment(state, seat);
    case "analysis":
      return analysisAssignment(state);
    case "exchange":
      return state.run.mode === "review"
        ? listAssignment(state, seat)
        : exchangeAssignment(state, seat);
    case "draft":
    case "revise":
      return draftingAssignment(state, seat);
    case "review":
    case "done":
      return reviewAssignment(state, seat);
  }
}

function tasksOf({ run }: State): Tasks {
  return run.mode === "collaborative_coding" ? CODING_TASKS : reportTasks(run.requireEvidence);
}

function scopeAssignment(state: State, seat: Seat): Assignment {
  // A comment is answered once there is something to discuss.
  const owed = todosFor(
    seat,
    dialogueChecks(state).filter(({ name }) => name !== "comments"),
  );
  const { proposeScope, testScope } = tasksOf(state);
  if (seat === "initiator") {
    return { task: proposeScope, owed, ending: "Call scope_set, then end your turn." };
  }
  const ending =
    "Call scope_set with the whole amended scope, or scope_accept. Then end your turn.";
  return { task: testScope, owed, ending };
}

function analysisAssignment(state: State): Assignment {
  const ending = "Call analysis_submit, then end your turn.";
  const { analyse } = state.run.mode === "review" ? REVIEW_TASKS : tasksOf(state);
  return { task: analyse, owed: [], ending };
}

function exchangeAssignment(state: State, seat: Seat): Assignment {
  const unchecked = state.evidence.filter(({ addedBy, check }) => addedBy !== seat && !check);
  const ids = unchecked.map(({ id }) => id).join(", ");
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

function owedToGate(state: State, seat: Seat): string[] {
  return todosFor(
    seat,
    evaluateGate(state).filter(({ name }) => name !== "approvals"),
  );
}

function listAssignment(state: State, seat: Seat): Assignment {
  const ending = "Settle all that you owe, then end your turn.";
  return { task: REVIEW_TASKS.exchange, owed: owedToGate(state, seat), ending };
}

function draftingAssignment(state: State, seat: Seat): Assignment {
  const editing = `The draft is at version ${state.run.draftVersion}: use that as base_version.`;
  return {
    task: `${draftingTask(state, seat)} ${editing}`,
    owed: owedToGate(state, seat),
    ending: "Call draft_submit, then end your turn.",
  };
}

function draftingTask(state: State, seat: Seat): string {
  const { synthesizer, phase, step, draftVersion } = state.run;
  const { write, revise } = tasksOf(state);
  if (step.parts.length > 1) {
    return seat === synthesizer ? `${SPLIT_TASK} ${DESCRIBE_TASK}` : SPLIT_TASK;
  }
  if (seat === synthesizer) return draftVersion === 0 ? write : revise;

  const isFirstLook = phase === "draft" && step.inPhase === 2 && state.code?.split === null;
  if (isFirstLook) return CHALLENGE_TASK;
  return "The work cannot go to review until you have done what you owe, below. You may also correct the draft yourself with draft_patch, or comment on it with item_raise.";
}

function reviewAssignment(state: State, seat: Seat): Assignment {
  const { run, ledger } = state;
  const { firstReview } = run.mode === "review" ? REVIEW_TASKS : tasksOf(state);
  const focus =
    run.spent.rounds === 0
      ? firstReview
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
