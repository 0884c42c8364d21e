import * as vscode from "vscode";
import { agentMethods } from "../../daemon/protocol/agents-api";
import { BridgeError } from "../../daemon/protocol/errors";
import type { Caller } from "../daemon/link";
import { tooltip } from "../ui/text";

const ALLOW = "Allow This Folder";
const OWN = "Use Its Own Folder";

/**
 * Creates a thread or a routine in the folder. If the agent may not work there, the user decides
 * what happens. Resolves to false if they decide on neither.
 */
export async function createInFolder(
  daemon: Caller,
  { agent, folder }: { agent?: string; folder?: string },
  createIn: (cwd: string | undefined) => Promise<unknown>,
): Promise<boolean> {
  try {
    await createIn(folder);
  } catch (error) {
    const isOutOfBounds = error instanceof BridgeError && error.code === "unauthorized";
    if (!isOutOfBounds || !agent || !folder) throw error;
    const choice = await askAbout(agent, folder);
    if (choice === undefined) return false;
    if (choice === ALLOW) await daemon.call(agentMethods.allowFolder, { agent, folder });
    await createIn(choice === ALLOW ? folder : undefined);
  }
  return true;
}

function askAbout(agent: string, folder: string): Thenable<string | undefined> {
  const detail = tooltip(
    folder,
    `Allowing it adds the folder to agents.${agent}.roots in the configuration, which also holds for requests from chat.`,
  );
  const question = `May ${agent} work in this folder?`;
  return vscode.window.showInformationMessage(question, { modal: true, detail }, ALLOW, OWN);
}
