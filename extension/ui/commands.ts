import * as vscode from "vscode";
import { messageOf } from "../../daemon/host/errors";
import { asLabel } from "../../daemon/present/options/naming";
import { BridgeError } from "../../daemon/protocol/errors";
import { plainText } from "../../daemon/present/plain-text";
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
        void showError(name, error);
      }
    }),
  );
}

/** With a button the editor shows the whole message, and not only its first line. */
async function showError(failed: string, error: unknown): Promise<void> {
  const isDown = error instanceof BridgeError && error.code === "daemon_unavailable";
  const buttons = [
    ...(isDown && failed !== "startDaemon" ? [{ title: "Start Daemon", name: "startDaemon" }] : []),
    { title: "Show Log", name: "showLog" },
  ];
  const clicked = await vscode.window.showErrorMessage(
    notice(messageOf(error, asLabel)),
    ...buttons,
  );
  if (clicked) await vscode.commands.executeCommand(`agentBridge.${clicked.name}`);
}

/** Sets a key that the manifest's `when` clauses read as `agentBridge.<key>`. */
export function setContext(key: string, value: string | boolean): void {
  void vscode.commands.executeCommand("setContext", `agentBridge.${key}`, value);
}
