/** The wording that depends on what the pair is to produce. */
export interface Tasks {
  proposeScope: string;
  testScope: string;
  analyse: string;
  write: string;
  revise: string;
  firstReview: string;
}

const ROLES =
  "The synthesizer leads the draft and the other seat challenges it; role_assign swaps them if there is a reason to.";

export const ON_FINDINGS =
  "Fix each finding that is right, and dispute each that is wrong with item_respond: do not make a change that you think is a mistake just to be approved.";

export function reportTasks(requireEvidence: boolean): Tasks {
  const evidence = requireEvidence
    ? "Record each fact that your conclusions rest on with evidence_add, from a source that you opened. A few decisive pieces are better than many: your peer has to check each one."
    : "Evidence is optional in this run; use evidence_add if a conclusion rests on a source.";
  const citing = requireEvidence
    ? " Cite evidence as [E1], and list each cited id with its source under a last heading for sources."
    : "";
  return {
    proposeScope: `Propose the scope: the questions that the result must answer, the headings that it must have, and the criteria that a reviewer should hold it to. Keep it as small as the goal allows. Do no research yet. ${ROLES}`,
    testScope: `Test the proposed scope against the goal. What does the user need that it leaves out? What is in it that they did not ask for? Do no research yet. ${ROLES}`,
    analyse: `Work out your own answer to the scope's questions. Your peer is doing the same, and neither of you sees the other's work until both are in. ${evidence} State your conclusions, your reasons, how sure you are, and the strongest case against them.`,
    write: `Write the result in Markdown with draft_write, from both analyses and the exchange. Lead with the answer, use every required heading, and give your peer's points their due.${citing} To have your peer write a part, raise a task.`,
    revise: `Revise the draft with draft_patch, as far as what is new or owed calls for it. ${ON_FINDINGS}`,
    firstReview:
      "Read all of it as its harshest informed reader would, also if you wrote it. Does it answer each question, meet each criterion and follow the user's guidance? Does the evidence really support what cites it?",
  };
}
