import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { messageOf } from "../../../../host/errors";
import { BridgeError } from "../../../../protocol/errors";
import { SetUpFailed } from "../../../../repository/environment/installer";
import type { Chore } from "../../../engine/mode";
import { testedInWords } from "../caveats";
import type { ChoreName } from "../chores";
import { codeOf, commandsOf, updateCode } from "../code-state";
import { candidateToTest } from "../consents";
import { reproduceOnFix } from "../reproductions";
import { saveToConfig } from "../set-commands";
import { type Workshop, workshopOf } from "../workshop";
import { install } from "./install";
import { integrate } from "./integrate";

export function choreNamed(name: ChoreName | null): Chore | null {
  if (name === null) return null;
  return (active, signal) =>
    doChore(workshopOf(active), name, signal).catch((error: unknown) => {
      if (!(error instanceof SetUpFailed)) throw error;
      if (signal.aborted) return;
      const fix = `Grants are in the config. To change the commands: agent-bridge commands ${active.id} --setup-command "...".`;
      throw new BridgeError(error.code, `${error.message} ${fix}`);
    });
}

async function doChore(workshop: Workshop, chore: ChoreName, signal: AbortSignal): Promise<void> {
  switch (chore) {
    case "create":
      return create(workshop);
    case "integrate":
      return integrate(workshop);
    case "install":
      return install(workshop, signal);
    case "test_base":
      await (await workshop.tester()).testBase(signal);
      return;
    case "carry_over":
      return carryOver(workshop);
    case "test":
      return test(workshop, signal);
    case "reproduce":
      return reproduceOnFix(workshop, signal);
    case "find_standing":
      return findStanding(workshop, signal);
    case "save_commands":
      return saveProposal(workshop);
  }
}

async function create(workshop: Workshop): Promise<void> {
  const { repository } = workshop.code;
  const absent = workshop.grants.copy.filter((path) => !existsSync(resolve(repository, path)));
  const warnings = [
    ...(await workshop.workspace()).missing.map(({ message }) => message),
    ...absent.map((path) => `${path} is granted by "copy", but is not in ${repository}.`),
  ];
  await workshop.change((stored) => {
    updateCode(stored, { stage: "ready", warnings });
    stored.report("commit", null, null, `The worktrees are in ${workshop.dir}`);
    for (const warning of warnings) stored.report("notice", null, null, warning);
  });
}

async function carryOver(workshop: Workshop): Promise<void> {
  const { carryOver: commit } = workshop.code;
  const workspace = await workshop.workspace();
  if (commit !== null) {
    await workspace.bringIn(commit);
    await workspace.trees.initiator.moveTo(commit);
  }
  await integrate(workshop);
  await workshop.change((stored) => updateCode(stored, { carryOver: null }));
}

async function test(workshop: Workshop, signal: AbortSignal): Promise<void> {
  const candidate = candidateToTest(workshop.code);
  // First, so that a commit that can be approved is always one that `verify` and `adopt` can find.
  await (await workshop.workspace()).keep(candidate.commit);
  await (await workshop.tester()).testCandidate(candidate, signal);
}

async function findStanding(workshop: Workshop, signal: AbortSignal): Promise<void> {
  const { firstRun } = workshop.code;
  const standing = await (
    await workshop.tester()
  ).findStanding(candidateToTest(workshop.code), signal);
  await workshop.change((stored) => {
    if (!standing || codeOf(stored).firstRun !== firstRun) return;
    updateCode(stored, { standing });
    stored.report("notice", null, null, testedInWords(codeOf(stored), false) ?? "");
  });
}

async function saveProposal(workshop: Workshop): Promise<void> {
  let outcome = `The commands are saved in ${workshop.context.config.path}.`;
  try {
    saveToConfig(workshop, commandsOf(workshop.code));
  } catch (error) {
    outcome = `The commands are used for this run, but could not be saved: ${messageOf(error)}`;
  }
  await workshop.change((stored) => {
    updateCode(stored, { proposal: null });
    stored.report("notice", null, null, outcome);
  });
}
