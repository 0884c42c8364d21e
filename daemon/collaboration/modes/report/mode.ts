import { usualTimeLimits } from "../../engine/flow/budget";
import type { ModeDefinition } from "../../engine/mode";
import { captureCheckout } from "../../engine/snapshot/capture";
import { browseTools } from "../../engine/tools/browse-tools";
import { ON_FINDINGS, type Tasks, writingAssignment } from "../../engine/writing/assignments";
import { furtherWriting, writing, writingTools } from "../../engine/writing/writing";
import { evidenceTools } from "./evidence-tools";

const ROLES =
  "The synthesizer leads the draft and the other seat challenges it; role_assign swaps them if there is a reason to.";

const FIRST_REVIEW =
  "Read all of it as its harshest informed reader would, also if you wrote it. Does it answer each question, meet each criterion and follow the user's guidance? Does the evidence really support what cites it?";

function reportTasks(requireEvidence: boolean): Tasks {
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
  };
}

export const report: ModeDefinition = {
  ...writing,
  needsRepository: false,
  citesEvidence: true,
  timeLimits: usualTimeLimits,
  async prepare(context, { repository, base }, earlier) {
    // The same snapshot, because the evidence that is carried over names its lines.
    if (earlier) return { snapshot: earlier.snapshot };
    if (repository === undefined) return {};
    return { snapshot: await captureCheckout(context, { repository, base }) };
  },
  followUp: furtherWriting("report", ({ snapshot }) => ({ base: snapshot?.commit })),

  tools: ({ snapshot }) => [...writingTools, ...evidenceTools, ...(snapshot ? browseTools : [])],
  assignment: (state, seat) =>
    writingAssignment(state, seat, reportTasks(state.run.requireEvidence)),
  firstReview: FIRST_REVIEW,
};
