import { join } from "node:path";
import { nameSome } from "../../../present/plain-text";
import { type CodeDetail, codeRecordSchema, treeNameSchema } from "../../../protocol/coding";
import type { Seat } from "../../../protocol/collaboration";
import type { ModeDefinition } from "../../engine/mode";
import { isDrafting, otherSeat, SEATS, type State } from "../../engine/state/records";
import type { Code } from "../../engine/state/repository-records";
import { fenced } from "../../engine/text";
import { shortTools } from "../../engine/tools/short-tools";
import type { AnyTool } from "../../engine/tools/toolbox";
import { writingAssignment } from "../../engine/writing/assignments";
import { textChecks } from "../../engine/writing/checks";
import { advanceWriting } from "../../engine/writing/steps";
import {
  draftSoFar,
  furtherWriting,
  shortWritingTools,
  writing,
  writingTools,
} from "../../engine/writing/writing";
import { codeCaveats, testedInWords } from "./caveats";
import { codeChecks, mergeCheck } from "./checks";
import { choreBesideTurns, isChallengeNext, nextChore } from "./chores";
import { codeIn, markTouched } from "./code-state";
import { answerConsent } from "./consents";
import {
  codeNews,
  CODING_INSTRUCTIONS,
  describeCandidateCode,
  describeFiles,
  describeRepository,
} from "./describe";
import { inheritCode, inheritedOptions, requireConsentToSetUp } from "./follow-up";
import { reproductionChecks } from "./reproductions";
import { planCode } from "./start";
import { codingTasks, FIRST_CODE_REVIEW, SHORT_SCOPE, SHORT_TASKS } from "./tasks";
import { worktreeCommands } from "./tools/command-tools";
import { conflictTools, editTools } from "./tools/edit-tools";
import { commandsPropose } from "./tools/propose-tool";
import { readTools } from "./tools/read-tools";
import { workSplit } from "./tools/split-tool";
import { codeVerdicts } from "./tools/verdict-tools";
import { verifyCode } from "./verify-commit";
import { choreNamed } from "./work/do-chore";

/** In any phase: outside drafting, an edit is an experiment. */
const shortEditTools = editTools.map((tool) => ({ ...tool, phases: undefined }));

export const coding: ModeDefinition = {
  ownOptions: ["testCommand", "setupCommand", "buildCommand", "checks", "update"],
  needsRepository: true,
  citesEvidence: false,
  timeLimits: (sessions) => ({
    runMs: sessions.coding_collaboration_timeout_ms,
    turnMs: sessions.coding_agent_timeout_ms,
  }),
  async prepare(context, order, earlier, lineage) {
    const { code, grants } = await planCode(context, order, lineage);
    await context.sandbox.check(grants);
    if (earlier) requireConsentToSetUp(code, order, earlier);
    return { code: earlier ? inheritCode(code, earlier) : code };
  },
  followUp: furtherWriting("collaborative_coding", (earlier, request) =>
    inheritedOptions(codeIn(earlier), request),
  ),

  thorough: {
    ...writing,
    advance: (stored) => advanceWriting(stored, nextDrafters(stored.state)),
    assignment: (state, seat) => writingAssignment(state, seat, codingTasks(state, seat)),
    firstReview: FIRST_CODE_REVIEW,
    tools: (state) => [
      ...writingTools,
      workSplit,
      ...readTools,
      ...editTools,
      ...conflictTools,
      ...runningTools(state),
    ],
  },
  short: {
    scope: SHORT_SCOPE,
    tasks: () => SHORT_TASKS,
    tools: (state, seat) => [
      ...shortTools(state, seat, codeVerdicts),
      ...shortWritingTools(state),
      ...readTools,
      ...shortEditTools,
      ...runningTools(state),
    ],
  },

  nextChore: (stored) => choreNamed(nextChore(stored)),
  choreBesideTurns: (stored) => choreNamed(choreBesideTurns(stored)),
  onTurnStart(stored, seat) {
    if (isDrafting(stored.run.phase)) markTouched(stored, seat, "commit");
  },
  onDecision: answerConsent,

  instructions: CODING_INSTRUCTIONS,
  describeResources: (state, seat) => [describeRepository(codeIn(state), seat)],
  news: (state, seat) => codeNews(codeIn(state), seat),
  describeCandidate: (state) => describeCandidateCode(codeIn(state)),

  contentChecks: textChecks,
  checks: (state) => [...codeChecks(codeIn(state), state.run), ...reproductionChecks(state)],
  // A seat's code is committed and tested only after its turn.
  checksWithinTurn: (state) => [mergeCheck(codeIn(state))],

  notes(stored) {
    const code = stored.code();
    const tested = code && testedInWords(code, stored.run.status === "completed");
    return { caveats: code ? codeCaveats(code) : [], tested };
  },
  contributions(state, challenger) {
    const paths = codeIn(state).contributed[challenger] ?? [];
    return paths.length > 0 ? [`edited ${nameSome(paths)}`] : [];
  },
  detail: (state, worktreesDir) => ({ code: codeDetailOf(codeIn(state), worktreesDir) }),
  workSoFar(state) {
    const code = codeIn(state);
    const files = code.files.length > 0 ? `${fenced(describeFiles(code))}\n\n` : "";
    return files + draftSoFar(state);
  },
  verify: verifyCode,
};

function runningTools({ code }: State): AnyTool[] {
  return code?.testCommand === "" ? [...worktreeCommands, commandsPropose] : worktreeCommands;
}

function nextDrafters(state: State): readonly Seat[] | undefined {
  const { run } = state;
  if (run.phase === "exchange") return codeIn(state).split ? SEATS : undefined;
  return isChallengeNext(run) ? [otherSeat(run.synthesizer)] : undefined;
}

function codeDetailOf(code: Code, worktreesDir: string): CodeDetail {
  const names = code.stage === "ready" ? treeNameSchema.options : [];
  return {
    ...codeRecordSchema.parse(code),
    worktrees: names.map((name) => ({ name, path: join(worktreesDir, name) })),
    adoptions: code.adoptions,
  };
}
