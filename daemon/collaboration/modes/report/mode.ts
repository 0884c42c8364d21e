import { join } from "node:path";
import type { Scope } from "../../../protocol/collaboration";
import { openCheckout } from "../../../repository/snapshots/starting-point";
import type { Context } from "../../engine/context";
import { usualTimeLimits } from "../../engine/flow/budget";
import type { ModeDefinition } from "../../engine/mode";
import { captureCheckout, planShell } from "../../engine/snapshot/capture";
import { snapshotTools } from "../../engine/snapshot/tools";
import type { Order } from "../../engine/start/request";
import type { State } from "../../engine/state/records";
import { forShortRuns, shortTools } from "../../engine/tools/short-tools";
import { ON_FINDINGS, type Tasks, writingAssignment } from "../../engine/writing/assignments";
import { textChecks } from "../../engine/writing/checks";
import {
  draftSoFar,
  furtherWriting,
  shortWritingTools,
  writing,
  writingTools,
} from "../../engine/writing/writing";
import { evidenceListChecks, withEvidenceList } from "./evidence-list";
import { evidenceTools } from "./evidence-tools";

const ROLES =
  "The synthesizer leads the draft and the other seat challenges it; role_assign swaps them if there is a reason to.";

const FIRST_REVIEW =
  "Read all of it as its harshest informed reader would, whoever wrote it. Does it answer what was asked, meet each criterion and follow the user's guidance? Does the evidence really support what cites it?";

const SHORT_SCOPE: Scope = {
  questions: [],
  sections: [],
  criteria: ["It leads with the answer to the goal, and says how sure each claim is."],
};

const shortEvidenceTools = {
  reading: forShortRuns(evidenceTools.reading),
  running: forShortRuns(evidenceTools.running),
};

function onEvidence({ run, snapshot }: State): { recording: string; citing: string } {
  const reproduce = snapshot?.shell
    ? " Give a claim about what the code does, or how fast, a reproduction."
    : "";
  if (!run.requireEvidence) {
    const recording = `Evidence is optional in this run; use evidence_add if a conclusion rests on a source.${reproduce}`;
    return { recording, citing: "" };
  }
  const listing = snapshot
    ? "; the bridge lists it at the end"
    : ", and list each cited id with its source under a last heading for sources";
  return {
    recording: `Record each fact that your conclusions rest on with evidence_add, from a source that you opened, and cite it by the id that you get. A few decisive pieces are better than many.${reproduce}`,
    citing: ` Cite evidence as [E1]${listing}.`,
  };
}

function reportTasks(state: State): Tasks {
  const { recording, citing } = onEvidence(state);
  return {
    proposeScope: `Propose the scope: the questions that the result must answer, the headings that it must have, and the criteria that a reviewer should hold it to. Keep it as small as the goal allows. Do no research yet. ${ROLES}`,
    testScope: `Test the proposed scope against the goal. What does the user need that it leaves out? What is in it that they did not ask for? Do no research yet. ${ROLES}`,
    analyse: `Work out your own answer. Your peer is doing the same, and neither of you sees the other's work until both are in. ${recording} State your conclusions, your reasons, how sure you are, and the strongest case against them.`,
    write: `Write the result in Markdown with draft_write, from both analyses and the exchange. Lead with the answer, use every required heading, and give your peer's points their due.${citing} To have your peer write a part, raise a task.`,
    revise: `Revise the draft with draft_patch, as far as what is new or owed calls for it. ${ON_FINDINGS}`,
  };
}

/** The same snapshot, because the evidence that is carried over names its lines. */
async function carriedOver(context: Context, { snapshot }: State, order: Order) {
  if (!snapshot || (order.setupCommand ?? order.buildCommand) === undefined) return snapshot;
  const repository = join(snapshot.repository, snapshot.subfolder);
  const checkout = await openCheckout(context.paths.stateDir, repository);
  return { ...snapshot, ...(await planShell(context, checkout, snapshot, order)) };
}

export const report: ModeDefinition = {
  ownOptions: ["setupCommand", "buildCommand"],
  needsRepository: false,
  citesEvidence: true,
  timeLimits: usualTimeLimits,
  async prepare(context, order, earlier) {
    if (earlier) return { snapshot: await carriedOver(context, earlier, order) };
    if (order.repository === undefined) return {};
    return { snapshot: await captureCheckout(context, order.repository, order) };
  },
  followUp: furtherWriting("report", ({ snapshot }) => ({ base: snapshot?.commit })),

  thorough: {
    ...writing,
    assignment: (state, seat) => writingAssignment(state, seat, reportTasks(state)),
    firstReview: FIRST_REVIEW,
    tools: (state) => [
      ...writingTools,
      ...evidenceTools[state.snapshot?.shell ? "running" : "reading"],
      ...snapshotTools(state),
    ],
  },
  short: {
    scope: SHORT_SCOPE,
    tasks(state) {
      const { recording, citing } = onEvidence(state);
      const research = state.run.depth === "quick" ? `Work out the answer. ${recording} ` : "";
      return {
        ...reportTasks(state),
        write: `${research}Write the result as the draft of draft_submit. Lead with the answer, keep it as short as the goal allows, and say what could not be established.${citing}`,
        attack: `${FIRST_REVIEW} Look for the counterexample to its main claim.`,
      };
    },
    tools: (state, seat) => [
      ...shortTools(state, seat),
      ...shortWritingTools(state),
      ...shortEvidenceTools[state.snapshot?.shell ? "running" : "reading"],
      ...snapshotTools(state),
    ],
  },

  completeDraft: withEvidenceList,
  contentChecks: (candidate, content) => [
    ...textChecks(candidate, content),
    ...evidenceListChecks(candidate, content),
  ],
  workSoFar: draftSoFar,
};
