import type { CodeDetail } from "../../../daemon/protocol/coding";
import { codingMethods } from "../../../daemon/protocol/coding-api";
import type { Summary } from "../../../daemon/protocol/collaboration";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import type { Caller } from "../../daemon/link";
import { aboutOption, showInput, tell } from "../../ui/prompts";

const TITLE = "Change Commands";

export async function changeCommands(daemon: Caller, { id }: Summary): Promise<void> {
  const { code } = await daemon.call(collaborationMethods.get, { id });
  const changed = code && (await askForCommands(code));
  if (!changed) return;
  const { status } = await daemon.call(codingMethods.setCommands, { id, ...changed });
  tell(`The commands are set.${status === "running" ? "" : " Continue the run to use them."}`);
}

/** Only those that the user changes, so that a proposal is still known as one. */
async function askForCommands(current: CodeDetail) {
  const note =
    current.testCommand === ""
      ? "None was found. Leave it empty to have an agent propose one."
      : `It must pass in a sandbox. This one is ${current.testCommandFrom}.`;
  const test = await showInput({
    ...aboutOption(TITLE, "testCommand", note),
    value: current.testCommand,
  });
  if (test === undefined) return undefined;
  const before = current.setupCommand ?? "";
  const setup = await showInput({ ...aboutOption(TITLE, "setupCommand"), value: before });
  if (setup === undefined) return undefined;
  return {
    testCommand: ["", current.testCommand].includes(test.trim()) ? undefined : test,
    setupCommand: setup === before ? undefined : setup,
  };
}
