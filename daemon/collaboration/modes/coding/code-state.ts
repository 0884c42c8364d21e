import type { CommandRun, Consent, Standing } from "../../../protocol/coding";
import type { Seat } from "../../../protocol/collaboration";
import type { Commands } from "../../../repository/commands/project";
import type { State } from "../../engine/state/records";
import type { Code, CodeRecord, CommandRunRecord } from "../../engine/state/repository-records";
import type { StoredRun } from "../../engine/state/stored-run";

/** The dependencies of the base commit, as opposed to the fingerprint of a change to them. */
export const BASE_DEPENDENCIES = "base";

export function codeIn({ code, run }: State): Code {
  if (!code) throw new Error(`Collaboration ${run.id} has no code.`);
  return code;
}

export function codeOf(stored: StoredRun): Code {
  return codeIn(stored.state);
}

export function updateCode(stored: StoredRun, changes: Partial<CodeRecord>): void {
  stored.change("coding", {}, changes);
}

/** Stored before the change is made, so that a crash cannot hide it. */
export function markTouched(stored: StoredRun, seat: Seat, how: "commit" | "undo"): void {
  updateCode(stored, { touched: { [seat]: how, ...codeOf(stored).touched } });
}

export function commandsOf(code: CodeRecord): Commands {
  const { folder = "", setupCommand, buildCommand = null, testCommand, checks = {} } = code;
  return { folder, setup: setupCommand, build: buildCommand, test: testCommand, checks };
}

/** What is not used is left out, so that a candidate's id is as it was before there were any. */
export function fieldsOf({ folder, setup, build, test, checks }: Commands) {
  return {
    testCommand: test,
    setupCommand: setup,
    folder: folder || undefined,
    buildCommand: build ?? undefined,
    checks: Object.keys(checks).length > 0 ? checks : undefined,
  };
}

/** From now on, only runs of these commands count. */
export function replaceCommands(
  stored: StoredRun,
  commands: Commands,
  testCommandFrom: string,
): void {
  const code = codeOf(stored);
  const isOwn = code.installed !== null && code.installed.dependencies !== BASE_DEPENDENCIES;
  const keepsOwn = isOwn && commands.setup === code.setupCommand;
  // A yes to a set-up on the agents' code was for the command that the user was shown.
  const stays = ({ kind, granted }: Consent) => keepsOwn || kind !== "dependencies" || !granted;
  updateCode(stored, {
    ...fieldsOf(commands),
    testCommandFrom: commands.test === code.testCommand ? code.testCommandFrom : testCommandFrom,
    firstRun: code.runs.length + 1,
    standing: undefined,
    installed: keepsOwn ? code.installed : null,
    consents: code.consents.filter(stays),
  });
  stored.notice(`Test command (${testCommandFrom}): ${commands.test}`);
}

export function lastRun(code: Code, purpose: CommandRun["purpose"], commit: string, name?: string) {
  return code.runs.findLast(
    (run) =>
      run.id >= code.firstRun &&
      run.purpose === purpose &&
      run.commit === commit &&
      run.name === name &&
      !["running", "interrupted"].includes(run.outcome),
  );
}

/** The last run of the tests and then of each check, on the base or on the change. */
export function testRunsOf(code: Code, purpose: "base" | "gate"): (CommandRunRecord | undefined)[] {
  const commit = purpose === "base" ? code.base : code.commit;
  const checks = Object.keys(code.checks ?? {}).map((name) => lastRun(code, "check", commit, name));
  return [lastRun(code, purpose, commit), ...checks];
}

export function standingOf({ standing, commit }: Code): Standing | undefined {
  return standing?.commit === commit ? standing : undefined;
}

/** The last run of each finding's reproduction on the present commit. */
export function reproductionsOn(code: Code): CommandRunRecord[] {
  const names = code.runs
    .filter(({ purpose }) => purpose === "reproduction")
    .map(({ name }) => name);
  return [...new Set(names)].flatMap(
    (name) => lastRun(code, "reproduction", code.commit, name) ?? [],
  );
}
