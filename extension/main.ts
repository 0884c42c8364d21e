import * as vscode from "vscode";
import { registerCommands } from "./commands";
import { DaemonLink } from "./daemon-link";
import { createSidebar } from "./sidebar";
import { daemonCommands } from "./supervision/commands";
import { showStatusBarItem } from "./supervision/status-bar";

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Agent Bridge", { log: true });
  const link = new DaemonLink(log);
  const sidebar = createSidebar(link, log, context.workspaceState);
  const commands = {
    ...sidebar.commands,
    ...daemonCommands(link),
    showLog: () => log.show(),
  };
  context.subscriptions.push(
    link,
    ...sidebar.disposables,
    showStatusBarItem(link),
    ...registerCommands(commands, log),
    log,
  );
  link.attach();
}
