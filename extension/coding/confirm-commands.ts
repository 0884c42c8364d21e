import { codingMethods } from "../../daemon/protocol/coding-api";
import { BridgeError } from "../../daemon/protocol/errors";
import type { Caller } from "../daemon-link";
import { askForText, confirm } from "../prompts";
import { showInput } from "../quick-input";
import { notice } from "../text";

/** Has the user confirm what a coding run will execute. Nothing, if they back out. */
export async function confirmCommands(
  daemon: Caller,
  title: string,
  repository: string,
  base?: string,
) {
  const proposal = await (base === undefined
    ? proposeForCheckout(daemon, repository)
    : daemon.call(codingMethods.propose, { repository, base }));
  if (!proposal) return undefined;

  const testCommand = await askForText({
    title: `${title}: Test Command`,
    prompt: notice(`It runs in a sandbox, and must pass. This one is ${proposal.testCommandFrom}.`),
    value: proposal.testCommand,
  });
  if (testCommand === undefined) return undefined;
  const setupCommand =
    proposal.setupCommand === null
      ? ""
      : await showInput({
          title: `${title}: Set-up Command`,
          prompt: "It installs dependencies in each worktree, with the network. Empty for none.",
          value: proposal.setupCommand,
        });
  if (setupCommand === undefined) return undefined;
  return { base: proposal.base, testCommand, setupCommand };
}

async function proposeForCheckout(daemon: Caller, repository: string) {
  try {
    return await daemon.call(codingMethods.propose, { repository });
  } catch (error) {
    if (!(error instanceof BridgeError) || error.code !== "conflict") throw error;
    const question =
      "Start from the last commit? The agents will not see your uncommitted changes.";
    if (!(await confirm(question, error.message, "Start from Last Commit"))) return undefined;
    return daemon.call(codingMethods.propose, { repository, base: "HEAD" });
  }
}
