import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { messageOf } from "../../../../host/errors";
import { BridgeError } from "../../../../protocol/errors";
import { SetUpFailed } from "../../../../repository/environment/installer";
import type { Chore } from "../../../engine/mode";
import { testedInWords } from "../caveats";
import { codeOf, commandsOf, updateCode } from "../code-state";
import { candidateToTest } from "../consents";
import { reproduceOnFix } from "../reproductions";
import { saveToConfig } from "../set-commands";
import { type Workshop, workshopOf } from "../workshop";
import { install } from "./install";
import { integrate } from "./integrate";

const CHORES = {
  create,
  integrate,
  save_commands: saveProposal,
  install,
  test_base: testBase,
  carry_over: carryOver,
  test,
  reproduce: reproduceOnFix,
  find_standing: findStanding,
};
export type ChoreName = keyof typeof CHORES;

export function choreNamed(name: ChoreName | null): Chore | null {
  if (name === null) return null;
  return (active, signal) =>
    CHORES[name](workshopOf(active), signal).catch(async (error: unknown) => {
      if (!(error instanceof SetUpFailed)) throw error;
      if (signal.aborted) return;
      const { unsetGrants } = (await workshopOf(active).tester()).shell;
      const fix = `${unsetGrants ?? "Grants are in the config."} To change the commands: agent-bridge commands ${active.id} --setup-command "...".`;
      throw new BridgeError(error.code, `${error.message} ${fix}`);
    });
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
    for (const warning of warnings) stored.notice(warning);
  });
}

async function testBase(workshop: Workshop, signal: AbortSignal): Promise<void> {
  await (await workshop.tester()).testBase(signal);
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
    stored.notice(testedInWords(codeOf(stored), false) ?? "");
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
    stored.notice(outcome);
  });
}
