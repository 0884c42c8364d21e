import { isChallengeNext } from "../flow/steps";
import type { Board } from "../state/board";
import { isDrafting, type Run } from "../state/records";
import { type Code, codeOf, lastRun } from "./code-state";
import { askForConsents, consentState, wantedDependencies } from "./consents";

/** Work of the daemon's own, between turns. Each can be cut off and done again. */
export type Chore = "create" | "integrate" | "install" | "test_base" | "carry_over" | "test";

/** Also raises the questions for the user that the code, once it is merged, calls for. */
export function nextChore(board: Board): Chore | null {
  const { code } = board.state;
  if (!code) return null;
  if (code.stage === "new") return "create";
  if (Object.keys(code.touched).length > 0) return "integrate";
  askForConsents(board);
  return dueCommands(codeOf(board), board.run);
}

function dueCommands(code: Code, run: Run): Chore | null {
  const wanted = wantedDependencies(code);
  if (wanted === null) return null;
  if (code.installed?.dependencies !== wanted) return "install";
  if (!lastRun(code.runs, "base", code.base)) return "test_base";
  if (code.carryOver !== null) return "carry_over";

  const isHandedIn = isDrafting(run.phase) && run.step.parts.every(({ done }) => done);
  const canRun =
    code.files.length > 0 &&
    code.conflict === null &&
    code.installed.failedRun === null &&
    ["not_needed", "granted"].includes(consentState(code, "test_script"));
  // A failure is tried again after each step, since its cause may have been outside the commit.
  const last = lastRun(code.runs, "gate", code.commit);
  const isKnown = last?.outcome === "passed" || last?.step === run.step.number;
  return isHandedIn && !isChallengeNext(run) && canRun && !isKnown ? "test" : null;
}
