import type { Chore } from "../chores";
import { updateCode } from "../code-state";
import { runCommand } from "./command-runs";
import { install } from "./install";
import { integrate } from "./integrate";
import type { Site } from "../../site";

export function startChore(site: Site, chore: Chore) {
  const stop = new AbortController();
  const step = site.board.run.step.number;
  return { step, ended: doChore(site, chore, stop.signal), interrupt: () => stop.abort() };
}

function doChore(site: Site, chore: Chore, signal: AbortSignal): Promise<void> {
  switch (chore) {
    case "create":
      return create(site);
    case "integrate":
      return integrate(site);
    case "install":
      return install(site, signal);
    case "test_base":
      return test(site, "base", site.code.base, signal);
    case "carry_over":
      return carryOver(site);
    case "test":
      return test(site, "gate", site.code.commit, signal);
  }
}

async function create(site: Site): Promise<void> {
  const warnings = (await site.workspace()).missing.map(({ message }) => message);
  await site.change((board) => {
    updateCode(board, { stage: "ready", warnings });
    board.report("commit", null, null, `The worktrees are in ${site.dir}`);
    for (const warning of warnings) board.report("notice", null, null, warning);
  });
}

/** Only after set-up, which may run on the base but not on what agents wrote. */
async function carryOver(site: Site): Promise<void> {
  const { carryOver: commit } = site.code;
  if (commit !== null) await (await site.workspace()).trees.initiator.moveTo(commit);
  await integrate(site);
  await site.change((board) => updateCode(board, { carryOver: null }));
}

async function test(site: Site, purpose: "base" | "gate", commit: string, signal: AbortSignal) {
  const workspace = await site.workspace();
  // First, so that a commit that can be approved is always one that `verify` and `adopt` can find.
  if (purpose === "gate") await workspace.keep(commit);
  const command = site.code.testCommand;
  await workspace.gate.withFresh(commit, (root) =>
    runCommand(site, { purpose, tree: "fresh", command, commit, root, signal }),
  );
}
