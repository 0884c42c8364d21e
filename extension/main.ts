import * as vscode from "vscode";
import { draftsOfWorkspace } from "./composer/box/host";
import { composerCommands } from "./composer/commands";
import { askCommands } from "./threads/commands";
import { ownProgramCommands } from "./threads/own-program";
import { registerCommands } from "./ui/commands";
import { plainLog } from "./ui/log";
import { DaemonLink } from "./daemon/link";
import { NeedsWatcher } from "./needs/watcher";
import { createSidebar } from "./sidebar";
import { setupCommands } from "./setup/commands";
import { daemonCommands } from "./daemon/commands";
import { showStatusBarItem } from "./daemon/status-bar";
import { timelineCommands } from "./runs/timeline/timeline";

export function activate(context: vscode.ExtensionContext): void {
  const channel = vscode.window.createOutputChannel("Agent Bridge", { log: true });
  const log = plainLog(channel);
  const link = new DaemonLink(log);
  const needs = new NeedsWatcher(link, context.globalState, log);
  const sidebar = createSidebar(link, log, context.workspaceState, needs);
  const drafts = draftsOfWorkspace(context);
  const commands = {
    ...sidebar.commands,
    ...composerCommands(context, drafts, { link, follow: sidebar.follow }),
    ...timelineCommands(context, link, drafts),
    ...askCommands(context, link, needs, drafts),
    ...ownProgramCommands(context, link),
    ...setupCommands(context, link),
    ...daemonCommands(link),
    showLog: () => channel.show(),
    openManual: () =>
      vscode.commands.executeCommand(
        "markdown.showPreview",
        vscode.Uri.joinPath(context.extensionUri, "docs", "README.md"),
      ),
  };
  context.subscriptions.push(
    link,
    ...sidebar.disposables,
    needs,
    showStatusBarItem(link, needs),
    ...registerCommands(commands, log),
    channel,
  );
  link.attach();
}
