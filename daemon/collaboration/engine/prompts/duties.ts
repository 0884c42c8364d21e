import type { Seat } from "../../../protocol/collaboration";
import { shortId, workIdOf } from "../gate/candidate";
import { checksBeforeReview, evaluateGate, todosFor } from "../gate/gate";
import { type Assignment, shortFlowOf } from "../mode";
import { openItems } from "../state/ledger";
import type { State } from "../state/records";
import { bullets } from "../text";

const ON_ANALYSES =
  "Weigh your peer's analysis against yours. Where they differ, find out who is right; where you both agree, ask whether you share a blind spot.";
const UNMET_AT_FIRST = ["approvals", "sections", "citations", "change", "tests"];

export function describeDuties(state: State, seat: Seat): string {
  const { task, owed, ending } = assignmentOf(state, seat);
  const debts = owed.length > 0 ? [`You owe:\n${bullets(owed)}`] : [];
  return [task, ...debts, `How to end: ${ending}`].join("\n\n");
}

export function describeEnding(state: State, seat: Seat): string {
  return assignmentOf(state, seat).ending;
}

function assignmentOf(state: State, seat: Seat): Assignment {
  const { phase } = state.run;
  if (phase === "review" || phase === "done") return reviewAssignment(state, seat);
  const tasks = shortFlowOf(state)?.tasks(state);
  if (!tasks) return state.mode.thorough.assignment(state, seat);
  if (phase === "analysis") return analysisAssignment(tasks.analyse);
  return {
    task: `${authorsTask(state, tasks)} The draft is at version ${state.run.draftVersion}.`,
    owed: state.run.draftVersion === 0 ? owedBeforeWriting(state, seat) : owedToGate(state, seat),
    ending:
      "Call draft_submit last: it is your approval of the work exactly as it then stands. Then end your turn.",
  };
}

function authorsTask(state: State, tasks: { write: string; revise: string }): string {
  const { run, verdicts } = state;
  const peers = verdicts.findLast(({ seat }) => seat !== run.synthesizer);
  if (peers?.verdict === "approve" && peers.workId === workIdOf(state)) {
    return "Your peer has approved the work as it now stands, with the changes that are shown above. If they are right and you owe nothing, approve it too, as it is. Any edit sends it back to your peer.";
  }
  if (run.draftVersion > 0) {
    return `${tasks.revise} If nothing needs to change, approve the work as it stands.`;
  }
  return run.depth === "standard" ? `${ON_ANALYSES} ${tasks.write}` : tasks.write;
}

/** That nothing is written yet goes without saying. */
function owedBeforeWriting(state: State, seat: Seat): string[] {
  const checks = evaluateGate(state).filter(({ name }) => !UNMET_AT_FIRST.includes(name));
  return todosFor(seat, checks);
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
  const attack = shortFlowOf(state)?.tasks(state).attack;
  const opening =
    attack === undefined
      ? "Review the candidate above; you cannot edit it now."
      : "Attack the candidate above, which its author has approved. You may mend a small fault yourself, at the cost of one more turn for your peer; your verdict is then on the work with your edits.";
  const focus =
    run.spent.rounds === 0
      ? (attack ?? state.mode.thorough.firstReview)
      : "Look at the open findings, at what has changed, and at whether any guidance from the user is followed. Raise a new blocking finding only for a real error.";
  const own = openItems(ledger, "finding", seat);
  return {
    task: `${opening} ${focus} Approve only if you would put your name to it as it stands. Ask to revise, with a blocking finding, for anything that would mislead the user; style is never blocking. If you were unable to review it, say could_not_review.`,
    owed: [
      ...todosFor(seat, checksBeforeReview(state)),
      ...own.map(
        ({ id }) =>
          `Your finding ${id}: list it in close_findings if it is settled, or leave it open.`,
      ),
    ],
    ending: `Call review_submit with candidate_id "${shortId(run.step.candidateId ?? "")}", then end your turn. Approval in prose does not count.`,
  };
}
