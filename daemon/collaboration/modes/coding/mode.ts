import { join } from "node:path";
import { type CodeDetail, codeRecordSchema, treeNameSchema } from "../../../protocol/coding";
import type { Seat } from "../../../protocol/collaboration";
import type { ModeDefinition } from "../../engine/mode";
import { isDrafting, otherSeat, SEATS, type State } from "../../engine/state/records";
import type { Code } from "../../engine/state/repository-records";
import { fenced } from "../../engine/text";
import { writingAssignment } from "../../engine/writing/assignments";
import { advanceWriting } from "../../engine/writing/steps";
import { draftSoFar, furtherWriting, writing, writingTools } from "../../engine/writing/writing";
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
import { inheritCode, inheritedOptions } from "./follow-up";
import { planCode } from "./start";
import { codingTasks, FIRST_CODE_REVIEW } from "./tasks";
import { commandTools } from "./tools/command-tools";
import { editTools } from "./tools/edit-tools";
import { commandsPropose } from "./tools/propose-tool";
import { readTools } from "./tools/read-tools";
import { workSplit } from "./tools/split-tool";
import { verifyCode } from "./verify-commit";
import { choreNamed } from "./work/do-chore";

export const coding: ModeDefinition = {
  ...writing,
  ownOptions: ["testCommand", "setupCommand", "buildCommand", "checks"],
  needsRepository: true,
  citesEvidence: false,
  timeLimits: (sessions) => ({
    runMs: sessions.coding_collaboration_timeout_ms,
    turnMs: sessions.coding_agent_timeout_ms,
  }),
  async prepare(context, order, earlier) {
    const { code, grants } = await planCode(context, order, earlier);
    await context.sandbox.check(grants);
    return { code: earlier ? inheritCode(code, earlier) : code };
  },
  followUp: furtherWriting("collaborative_coding", (earlier) => inheritedOptions(codeIn(earlier))),

  advance: (stored) => advanceWriting(stored, nextDrafters(stored.state)),
  nextChore: (stored) => choreNamed(nextChore(stored)),
  choreBesideTurns: (stored) => choreNamed(choreBesideTurns(stored)),
  onTurnStart(stored, seat) {
    if (isDrafting(stored.run.phase)) markTouched(stored, seat, "commit");
  },
  onDecision: answerConsent,

  tools: ({ code }) => [
    ...writingTools,
    workSplit,
    ...readTools,
    ...editTools,
    ...commandTools,
    ...(code?.testCommand === "" ? [commandsPropose] : []),
  ],
  instructions: CODING_INSTRUCTIONS,
  assignment: (state, seat) => writingAssignment(state, seat, codingTasks(state, seat)),
  firstReview: FIRST_CODE_REVIEW,
  describeResources: (state, seat) => [describeRepository(codeIn(state), seat)],
  news: (state) => codeNews(codeIn(state)),
  describeCandidate: (state) => describeCandidateCode(codeIn(state)),

  checks: (state) => codeChecks(codeIn(state), state.run),
  // A seat's code is committed and tested only after its turn.
  checksWithinTurn: (state) => [mergeCheck(codeIn(state))],

  notes(stored) {
    const code = stored.code();
    const tested = code && testedInWords(code, stored.run.status === "completed");
    return { caveats: code ? codeCaveats(code) : [], tested };
  },
  detail: (state, worktreesDir) => ({ code: codeDetailOf(codeIn(state), worktreesDir) }),
  workSoFar(state) {
    const code = codeIn(state);
    const files = code.files.length > 0 ? `${fenced(describeFiles(code))}\n\n` : "";
    return files + draftSoFar(state);
  },
  verify: verifyCode,
};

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
