import type { Scope, Seat } from "../../../protocol/collaboration";
import type { State } from "../../engine/state/records";
import { ON_FINDINGS, type Tasks } from "../../engine/writing/assignments";

const ROLES =
  "By default the synthesizer implements, and the challenger then attacks the change with tests; role_assign swaps them.";

const DESCRIBE_TASK =
  "Then describe the whole change with draft_write: begin with the commit message, and use every required heading.";

const SPLIT_TASK =
  "You and your peer are working at the same time, each in your own worktree. Make your part of the change in your own files, with tests, and run them with command_run. Touch shared files as little as you can.";

const CHALLENGE_TASK =
  "Your peer's change is now in your worktree: read it with diff_read. Try to break it. Add tests for what it misses (the regression itself, edge cases, errors) and run them with command_run. If a test shows a real fault, leave it failing, say why with peer_send, and leave the fix to your peer.";

const CODING_TASKS: Tasks = {
  proposeScope: `Look at the repository just enough to propose the scope: the questions that the change must settle, the headings of its description (such as Summary and Tests), and the criteria that a reviewer should hold it to. Keep it as small as the goal allows. ${ROLES} Only if the work falls into parts in separate files, use work_split to do them at the same time.`,
  testScope: `Test the proposed scope against the goal and the repository. What does the user need that it leaves out? What is in it that they did not ask for? ${ROLES}`,
  analyse:
    "Find out for yourself what has to change. Your peer is doing the same, and neither of you sees the other's work until both are in. Read the code, and reproduce the problem with command_run if there is one. State the cause with files and lines, the smallest change that fits the repository, what it could break, and the tests that would prove it.",
  write: `Make the change in your worktree with the file tools, add tests for it, and run the relevant tests with command_run. ${DESCRIBE_TASK}`,
  revise: `Revise the code in the light of what is new, run the relevant tests with command_run, and keep the description true with draft_patch. ${ON_FINDINGS}`,
};

export const FIRST_CODE_REVIEW =
  "Read the whole diff as its most careful maintainer would, also if you wrote it; it is checked out in your worktree, and you can run commands there. Does it meet the goal, each criterion and the user's guidance? Would the tests fail without it? What does it break? Is the description true? Give each finding its file and line.";

export const SHORT_SCOPE: Scope = {
  questions: [],
  sections: [],
  criteria: [
    "It meets the goal at its cause, with a test that fails without it, and does no more.",
  ],
};

export const SHORT_TASKS = {
  analyse: CODING_TASKS.analyse,
  write:
    "Make the change in your worktree with the file tools, add tests for it, and run the relevant tests with command_run. Describe the whole change as the draft of draft_submit, briefly, beginning with the commit message.",
  revise: CODING_TASKS.revise,
  attack:
    "The change is in your worktree. Try to break it: run the inputs that it may miss or have made worse, beside the base's behaviour. Does it meet the goal, each criterion and the user's guidance? Is the description true? The bridge itself is checking that the tests fail without the change. If a test of yours shows a real fault, hand it over failing, with keep_edits, and give the finding its file and line.",
};

export function codingTasks({ run, code }: State, seat: Seat): Tasks {
  const { synthesizer, phase, step } = run;
  if (step.parts.length > 1) {
    const drafting = seat === synthesizer ? `${SPLIT_TASK} ${DESCRIBE_TASK}` : SPLIT_TASK;
    return { ...CODING_TASKS, drafting };
  }
  const isFirstLook = phase === "draft" && step.inPhase === 2 && code?.split === null;
  const challenges = isFirstLook && seat !== synthesizer;
  return challenges ? { ...CODING_TASKS, drafting: CHALLENGE_TASK } : CODING_TASKS;
}
