import { hasPassed } from "../../../present/states";
import type { CommandRun } from "../../../protocol/coding";
import type { GateCheck, Seat } from "../../../protocol/collaboration";
import { check, type Todo } from "../../engine/gate/check";
import type { Run } from "../../engine/state/records";
import type { Code } from "../../engine/state/repository-records";
import { quoted } from "../../engine/text";
import { doubtsAbout } from "./caveats";
import { lastRun, standingOf } from "./code-state";
import { consentState } from "./consents";

/** What the gate asks of the code. All but the merge is judged only after a turn is committed. */
export function codeChecks(code: Code, { synthesizer: implementer, status }: Run): GateCheck[] {
  // Release 0.1.0 completed runs without asking this.
  const hasStandingLine = status !== "completed" || code.standing !== undefined;
  const forImplementer = (texts: string[]) => texts.map((text) => ({ seat: implementer, text }));
  return [
    mergeCheck(code),
    check("change", "There is a change, and it can be reviewed", [
      ...forImplementer(changeTodos(code)),
      ...code.uncommitted
        .filter(({ blocking }) => blocking)
        .map(({ seat, text }) => ({ seat, text })),
    ]),
    check("test_script", "The test script is as you agreed", testScriptTodos(code, implementer)),
    check(
      "tests",
      "The daemon's own test run of this commit passed",
      forImplementer(testTodos(code)),
    ),
    ...Object.keys(code.checks ?? {}).map((name) =>
      check(`check:${name}`, `The check "${name}" passed`, forImplementer(checkTodos(code, name))),
    ),
    ...(hasStandingLine ? [standingCheck(code, implementer)] : []),
  ];
}

export function mergeCheck({ conflict }: Code): GateCheck {
  const todos = conflict?.paths.map((path) => ({
    seat: conflict.seat,
    text: `Resolve the merge conflict in ${quoted(path)}: conflict_read, then conflict_resolve.`,
  }));
  return check("merge", "Both seats' work is merged", todos ?? []);
}

function changeTodos({ files, diff, update }: Code): string[] {
  if (update?.conflicts.length && /^\+(<{7} HEAD|>{7} [\da-f]{40})/m.test(diff ?? "")) {
    return [`Resolve the conflict markers in ${update.conflicts.map(quoted).join(", ")}.`];
  }
  if (files.length === 0) return ["Make the change: no file differs from the base yet."];
  return diff === null
    ? ["The diff is too large to review. Leave out generated files, or do less."]
    : [];
}

function testScriptTodos(code: Code, implementer: Seat): Todo[] {
  const state = consentState(code, "test_script");
  if (state === "not_needed" || state === "granted") return [];
  if (state !== "declined") return [{ seat: "user", text: "Decide on the changed test script." }];
  const paths = code.notices
    .filter(({ kind }) => kind === "test_script")
    .map(({ path }) => quoted(path));
  const text = `The user did not accept the change to how tests are run. Undo it in ${paths.join(", ")}.`;
  return [{ seat: implementer, text }];
}

const TEST_TODOS: Partial<Record<CommandRun["outcome"], string>> = {
  failed: "failed. Fix the cause, and never weaken a test to make it pass",
  timed_out: "ran out of time. Find what hangs",
  no_tests: "found no tests. Add tests that the test command runs",
};

function testTodos(code: Code): string[] {
  const failedSetUp = code.installed?.failedRun;
  if (failedSetUp)
    return [`Set-up failed with your dependencies (run ${failedSetUp}). Fix or undo them.`];

  const run = lastRun(code, "gate", code.commit);
  if (hasPassed(run)) return [];
  if (!run) return ["The tests must pass. The bridge runs them after your turn."];
  return [
    `The bridge's test run ${run.id}, on a fresh checkout, ${TEST_TODOS[run.outcome] ?? ""}.`,
  ];
}

function checkTodos(code: Code, name: string): string[] {
  const run = lastRun(code, "check", code.commit, name);
  if (!run) return [`The check ${quoted(name)} must pass. The bridge runs it after your turn.`];
  return hasPassed(run)
    ? []
    : [`The check ${quoted(name)} did not pass (run ${run.id}). Fix the cause.`];
}

function standingCheck(code: Code, implementer: Seat): GateCheck {
  const state = consentState(code, "unseen");
  const title =
    state === "granted"
      ? "You accepted a change that the tests do not see"
      : "The tests were checked for whether they see the change";
  const todos: Todo[] = [];
  if (state === "asked") todos.push({ seat: "user", text: "Decide on the untested change." });
  if (state === "not_asked" || state === "declined") {
    const fix =
      "Add a test that the test command runs and that exercises this code, or find what ends the tests early. If no test can help, submit it as it is, and the user decides.";
    const text = `${doubtsAbout(code).join(" ")} ${fix}`;
    todos.push({
      seat: implementer,
      text: state === "declined" ? `${text} The user does not accept it as it is.` : text,
    });
  }
  if (!standingOf(code)) todos.push({ seat: "bridge", text: "Finds that out during the review." });
  return check("standing", title, todos);
}
