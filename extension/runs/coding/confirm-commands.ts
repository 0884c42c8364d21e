import { codingMethods } from "../../../daemon/protocol/coding-api";
import type { Summary } from "../../../daemon/protocol/collaboration";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import type { Caller } from "../../daemon/link";
import { aboutOption, showInput, tell } from "../../ui/prompts";

interface Current {
  testCommand: string;
  testCommandFrom: string;
  setupCommand: string | null;
}

/** Has the user confirm what a coding run will execute. Nothing, if they back out. */
export async function confirmCommands(
  daemon: Caller,
  title: string,
  source: { repository: string; base?: string; from?: string },
) {
  const searchPath = process.env.PATH;
  const proposal = await daemon.call(codingMethods.propose, { ...source, searchPath });
  const changed = await askForCommands(title, proposal, proposal.setupCommand !== null);
  return changed && { ...changed, searchPath };
}

export async function changeCommands(daemon: Caller, { id }: Summary): Promise<void> {
  const { code } = await daemon.call(collaborationMethods.get, { id });
  const changed = code && (await askForCommands("Change Commands", code, true));
  if (!changed) return;
  const { status } = await daemon.call(codingMethods.setCommands, { id, ...changed });
  tell(`The commands are changed.${status === "running" ? "" : " Continue the run to use them."}`);
}

/** Only those that the user changes, so that a proposal is still known as one. */
async function askForCommands(title: string, current: Current, asksForSetUp: boolean) {
  const note =
    current.testCommand === ""
      ? "None was found. Leave it empty to have an agent propose one."
      : `It must pass in a sandbox. This one is ${current.testCommandFrom}.`;
  const test = await showInput({
    ...aboutOption(title, "testCommand", note),
    value: current.testCommand,
  });
  if (test === undefined) return undefined;
  const before = current.setupCommand ?? "";
  const setup = asksForSetUp
    ? await showInput({ ...aboutOption(title, "setupCommand"), value: before })
    : before;
  if (setup === undefined) return undefined;
  return {
    testCommand: ["", current.testCommand].includes(test.trim()) ? undefined : test,
    setupCommand: setup === before ? undefined : setup,
  };
}
