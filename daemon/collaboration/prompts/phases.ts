import type { Seat } from "../../protocol/collaboration";
import { dialogueChecks } from "../gate/dialogue-checks";
import { checksBeforeReview, evaluateGate, todosFor } from "../gate/gate";
import { shortId } from "../gate/candidate";
import { openItems } from "../state/ledger";
import type { State } from "../state/records";
import { bullets } from "../text";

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
      return exchangeAssignment(state, seat);
    case "draft":
    case "revise":
      return draftingAssignment(state, seat);
    case "review":
    case "done":
      return reviewAssignment(state, seat);
  }
}

function scopeAssignment(state: State, seat: Seat): Assignment {
  const owed = todosFor(seat, dialogueChecks(state));
  const roles =
    "The synthesizer leads the draft and the other seat challenges it; role_assign swaps them if there is a reason to.";
  if (seat === "initiator") {
    return {
      task: `Propose the scope: the questions that the result must answer, the headings that it must have, and the criteria that a reviewer should hold it to. Keep it as small as the goal allows. Do no research yet. ${roles}`,
      owed,
      ending: "Call scope_set, then end your turn.",
    };
  }
  return {
    task: `Test the proposed scope against the goal. What does the user need that it leaves out? What is in it that they did not ask for? Do no research yet. ${roles}`,
    owed,
    ending: "Call scope_set with the whole amended scope, or scope_accept. Then end your turn.",
  };
}

function analysisAssignment({ run }: State): Assignment {
  const evidence = run.requireEvidence
    ? "Record each fact that your conclusions rest on with evidence_add, from a source that you opened. A few decisive pieces are better than many: your peer has to check each one."
    : "Evidence is optional in this run; use evidence_add if a conclusion rests on a source.";
  return {
    task: `Work out your own answer to the scope's questions. Your peer is doing the same, and neither of you sees the other's work until both are in. ${evidence} State your conclusions, your reasons, how sure you are, and the strongest case against them.`,
    owed: [],
    ending: "Call analysis_submit, then end your turn.",
  };
}

function exchangeAssignment(state: State, seat: Seat): Assignment {
  const unchecked = state.evidence.filter(({ addedBy, check }) => addedBy !== seat && !check);
  const ids = unchecked.map(({ id }) => id).join(", ");
  const checks = ids
    ? [`Open the source of each of ${ids}, and record what you find with evidence_check.`]
    : [];
  return {
    task: "Compare your peer's work with yours. Where would it lead the user wrong? Send a challenge or a question for each point that could change the result, with your reasons; where you both agree, ask whether you share a blind spot. Concede what the evidence shows, and hold what it does not. Use item_raise for a disagreement that argument has not settled, an uncertainty that the reader must know of, or a task for your peer.",
    owed: [...todosFor(seat, dialogueChecks(state)), ...checks],
    ending: "Send your points with peer_send, then end your turn.",
  };
}

function draftingAssignment(state: State, seat: Seat): Assignment {
  const { run } = state;
  const editing = `The draft is at version ${run.draftVersion}: use that as base_version.`;
  const ending = "Call draft_submit, then end your turn.";
  if (seat !== run.synthesizer) {
    return {
      task: `The draft cannot go to review until you have done the following. You may also correct it yourself with draft_patch, or comment on it with item_raise. ${editing}`,
      owed: todosFor(seat, checksBeforeReview(state)),
      ending,
    };
  }

  const citing = run.requireEvidence
    ? " Cite evidence as [E1], and list each cited id with its source under a last heading for sources."
    : "";
  const task =
    run.draftVersion === 0
      ? `Write the result in Markdown with draft_write, from both analyses and the exchange. Lead with the answer, use every required heading, and give your peer's points their due.${citing} To have your peer write a part, raise a task.`
      : "Revise the draft with draft_patch, in the light of what is new. Fix each finding that is right, and dispute each that is wrong with item_respond: do not make a change that you think is a mistake just to be approved.";
  const checks = evaluateGate(state).filter(({ name }) => name !== "approvals");
  return { task: `${task} ${editing}`, owed: todosFor(seat, checks), ending };
}

function reviewAssignment({ run, ledger }: State, seat: Seat): Assignment {
  const focus =
    run.spent.rounds === 0
      ? "Read all of it as its harshest informed reader would, also if you wrote it. Does it answer each question, meet each criterion and follow the user's guidance? Does the evidence really support what cites it?"
      : "Look at the open findings and at what has changed. Raise a new blocking finding only for a real error.";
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
