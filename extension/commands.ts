import * as vscode from "vscode";
import { messageOf } from "../daemon/protocol/errors";
import { plainText } from "../daemon/protocol/plain-text";
import { notice } from "./text";

/** Handlers by the command's name in the manifest, less "agentBridge.". */
export type Commands = Record<string, (...given: never[]) => unknown>;

export function registerCommands(
  commands: Commands,
  log: vscode.LogOutputChannel,
): vscode.Disposable[] {
  return Object.entries(commands).map(([name, handler]) =>
    vscode.commands.registerCommand(`agentBridge.${name}`, async (...given: unknown[]) => {
      try {
        await handler(...(given as never[]));
      } catch (error) {
        log.error(`${name}: ${plainText(messageOf(error))}`);
        void showError(messageOf(error), log);
      }
    }),
  );
}

/** With a button the editor shows the whole message, and not only its first line. */
async function showError(message: string, log: vscode.LogOutputChannel): Promise<void> {
  if (await vscode.window.showErrorMessage(notice(message), "Show Log")) log.show();
}

/** Sets a key that the manifest's `when` clauses read as `agentBridge.<key>`. */
export function setContext(key: string, value: string | boolean): void {
  void vscode.commands.executeCommand("setContext", `agentBridge.${key}`, value);
}
