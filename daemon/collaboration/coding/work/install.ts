import { BridgeError } from "../../../protocol/errors";
import { otherSeat } from "../../state/records";
import { BASE_DEPENDENCIES, codeOf, markTouched, updateCode } from "../code-state";
import { consentFingerprint } from "../commands/review";
import { wantedDependencies } from "../consents";
import type { TreeName } from "../git/state";
import { type FinishedRun, runCommand } from "./command-runs";
import { integrate } from "./integrate";
import type { Site } from "../../site";

class SetUpFailed extends Error {
  constructor(readonly run: FinishedRun) {
    super(`Set-up ${run.outcome}.`);
  }
}

/** Runs the user's set-up command: on the base, or on a commit whose dependencies they accepted. */
export async function install(site: Site, signal: AbortSignal): Promise<void> {
  const isBase = wantedDependencies(site.code) === BASE_DEPENDENCIES;
  let failedRun: number | null = null;
  try {
    await (isBase ? installBase(site, signal) : installChanged(site, signal));
  } catch (error) {
    if (!(error instanceof SetUpFailed)) throw error;
    if (signal.aborted) return;
    if (isBase) throw baseFailure(site, error.run);
    failedRun = error.run.id;
  }
  await site.change((board) => {
    const code = codeOf(board);
    const dependencies = wantedDependencies(code) ?? BASE_DEPENDENCIES;
    const question = code.consents.findLast(({ kind }) => kind === "dependencies")?.item ?? null;
    updateCode(board, { installed: { dependencies, question, failedRun } });
  });
}

function setUpIn(site: Site, tree: TreeName | "fresh", commit: string, signal: AbortSignal) {
  return async (root: string): Promise<void> => {
    const command = site.code.setupCommand;
    if (command === null) return;
    const run = await runCommand(site, { purpose: "setup", tree, command, commit, root, signal });
    if (run.outcome !== "passed") throw new SetUpFailed(run);
  };
}

async function installBase(site: Site, signal: AbortSignal): Promise<void> {
  const { gate, trees } = await site.workspace();
  const { base, installed, setupCommand } = site.code;
  await gate.prepare(base, setUpIn(site, "fresh", base, signal));
  // Later the worktrees hold the agents' code, which must not get the network without consent.
  if (installed || setupCommand === null) return;
  for (const name of ["initiator", "peer", "integration"] as const) {
    await trees[name].setUp(setUpIn(site, name, base, signal));
  }
}

async function installChanged(site: Site, signal: AbortSignal): Promise<void> {
  const { gate, trees } = await site.workspace();
  const implementer = site.board.run.synthesizer;
  await site.change((board) => markTouched(board, implementer, "commit"));
  await trees[implementer].setUp(setUpIn(site, implementer, site.code.commit, signal));
  await integrate(site);
  await extendConsent(site);

  const { commit } = site.code;
  for (const name of [otherSeat(implementer), "integration"] as const) {
    await trees[name].setUp(setUpIn(site, name, commit, signal));
    await trees[name].restoreTracked();
  }
  await gate.prepare(commit, setUpIn(site, "fresh", commit, signal));
}

/** The consent also covers what the user's own command has just written, such as a lockfile. */
function extendConsent(site: Site): Promise<void> {
  return site.change((board) => {
    const { consents, notices } = codeOf(board);
    const latest = consents.findLast(({ kind }) => kind === "dependencies");
    const fingerprint = consentFingerprint(notices, "dependencies");
    if (fingerprint === null) return;
    updateCode(board, {
      consents: consents.map((each) => (each === latest ? { ...each, fingerprint } : each)),
    });
  });
}

function baseFailure(site: Site, run: FinishedRun): BridgeError {
  const how =
    run.outcome === "timed_out" ? "ran out of time" : `exited with ${run.exitCode ?? "a signal"}`;
  return new BridgeError(
    "bad_config",
    `The set-up command (${run.command}) ${how} on the base commit. Its output is in ${site.logFile(run.id)}. If it lacks a variable or a file, grant that in the config; for another command, start a new run with that as its set-up command.`,
  );
}
