import { hasPassed } from "../../../present/states";
import { isDrafting, isShort, type Run } from "../../engine/state/records";
import type { Code } from "../../engine/state/repository-records";
import type { StoredRun } from "../../engine/state/stored-run";
import { codeIn, codeOf, standingOf, testRunsOf } from "./code-state";
import { askAboutDoubt, askForConsents, consentState, wantedDependencies } from "./consents";
import { untriedFindings } from "./reproductions";
import type { ChoreName } from "./work/do-chore";

/** What no turn may start before. Also raises the questions for the user that the code calls for. */
export function nextChore(stored: StoredRun): ChoreName | null {
  const code = codeOf(stored);
  if (code.stage === "new") return "create";
  if (Object.keys(code.touched).length > 0) return "integrate";
  askForConsents(stored);
  const chore = dueCommands(codeOf(stored), stored.run) ?? dueReproduction(stored);
  if (!chore) askAboutDoubt(stored);
  return chore;
}

/** What the daemon can do while the agents have their turns. */
export function choreBesideTurns({ state: { code, run } }: StoredRun): ChoreName | null {
  if (!code?.installed) return null;
  if (!isTested(code, "base")) return "test_base";
  return run.phase === "review" && lacksStanding(code) ? "find_standing" : null;
}

function dueCommands(code: Code, run: Run): ChoreName | null {
  if (code.testCommand === "") return null;
  if (code.proposal !== null) return "save_commands";
  const wanted = wantedDependencies(code);
  if (wanted === null) return null;
  if (code.installed?.dependencies !== wanted) return "install";
  if (code.carryOver !== null) return "carry_over";

  const isStepDone = run.step.parts.every(({ done }) => done);
  if (!isStepDone) return null;
  if (!isTested(code, "base")) return "test_base";
  // A challenger's edits are still to be tested.
  const isReview = run.phase === "review";
  if (isReview && isTested(code, "gate")) return lacksStanding(code) ? "find_standing" : null;

  const canRun =
    code.files.length > 0 &&
    code.conflict === null &&
    code.installed.failedRun === null &&
    [consentState(code, "test_script"), consentState(code, "failing_base")].every((state) =>
      ["not_needed", "granted"].includes(state),
    );
  if (!(isDrafting(run.phase) || isReview) || isChallengeNext(run) || !canRun) return null;
  // A failure is tried again after each step, since its cause may have been outside the commit.
  const isKnown = testRunsOf(code, "gate").every(
    (last) => hasPassed(last) || last?.step === run.step.number,
  );
  if (!isKnown) return "test";
  // Once the author has been sent back for this, no further review is spent before it is known.
  return code.returnedInStep !== null && lacksStanding(code) ? "find_standing" : null;
}

function dueReproduction({ state }: StoredRun): ChoreName | null {
  const isGreen = testRunsOf(codeIn(state), "gate").every(hasPassed);
  return isGreen && untriedFindings(state).length > 0 ? "reproduce" : null;
}

function isTested(code: Code, purpose: "base" | "gate"): boolean {
  return testRunsOf(code, purpose).every((last) => last !== undefined);
}

function lacksStanding(code: Code): boolean {
  return testRunsOf(code, "gate").every(hasPassed) && standingOf(code) === undefined;
}

/** In a thorough run, the challenger has a turn at the first draft before it is tested. */
export function isChallengeNext({ phase, step, depth }: Run): boolean {
  return !isShort({ depth }) && phase === "draft" && step.inPhase === 1 && step.parts.length === 1;
}
