import * as vscode from "vscode";
import { errorCodeOf, messageOf } from "../../daemon/host/errors";
import { commandFix, offerFixes } from "./failures";
import type { Log } from "./log";

/** Handlers by the command's name in the manifest, less "agentBridge.". */
export type Commands = Record<string, (...given: never[]) => unknown>;

export function registerCommands(commands: Commands, log: Log): vscode.Disposable[] {
  return Object.entries(commands).map(([name, handler]) =>
    vscode.commands.registerCommand(`agentBridge.${name}`, async (...given: unknown[]) => {
      try {
        await handler(...(given as never[]));
      } catch (error) {
        log.error(`${name}: ${messageOf(error)}`);
        void showError(name, error);
      }
    }),
  );
}

function showError(failed: string, error: unknown): Promise<void> {
  const isDown = errorCodeOf(error) === "daemon_unavailable";
  const start =
    isDown && failed !== "startDaemon" ? [commandFix("Start Daemon", "startDaemon")] : [];
  return offerFixes(error, { more: [...start, commandFix("Show Log", "showLog")] });
}

/** Sets a key that the manifest's `when` clauses read as `agentBridge.<key>`. */
export function setContext(key: string, value: string | boolean): void {
  void vscode.commands.executeCommand("setContext", `agentBridge.${key}`, value);
}
