import * as vscode from "vscode";
import { agentCommands } from "./agents/commands";
import { AgentsView } from "./agents/view";
import { collaborationCommands } from "./collaborations/commands";
import { registerDocuments } from "./collaborations/documents";
import { CollaborationsView } from "./collaborations/view";
import { registerCommands } from "./commands";
import { DaemonLink } from "./daemon-link";
import { daemonCommands } from "./supervision/commands";
import { showStatusBarItem } from "./supervision/status-bar";

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Agent Bridge", { log: true });
  const link = new DaemonLink(log);
  const collaborations = new CollaborationsView(link);
  const commands = {
    ...collaborationCommands(link, collaborations),
    ...agentCommands(link),
    ...daemonCommands(link),
    showLog: () => log.show(),
  };
  context.subscriptions.push(
    link,
    collaborations,
    new AgentsView(link),
    registerDocuments(link),
    showStatusBarItem(link),
    ...registerCommands(commands, log),
    log,
  );
  link.attach();
}
