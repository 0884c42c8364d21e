import { randomBytes } from "node:crypto";
import * as vscode from "vscode";
import { agentMethods, type AgentStatus } from "../../daemon/protocol/agents-api";
import { conversationMethods } from "../../daemon/protocol/conversation-api";
import { BridgeError } from "../../daemon/protocol/errors";
import { dateAndTime } from "../../daemon/protocol/wording";
import type { Commands } from "../commands";
import type { DaemonLink } from "../daemon-link";
import { Pages } from "../pages/pages";
import { label } from "../text";
import { Conversation } from "./conversation";
import type { Excerpt } from "./excerpt";

const RECENT_THREADS = 20;

interface Target extends vscode.QuickPickItem {
  agent?: string;
  thread?: string;
}

export function askCommands(context: vscode.ExtensionContext, link: DaemonLink): Commands {
  const pages = new Pages(
    context,
    link,
    "agentBridge.thread",
    (name) => new Conversation(link, name),
  );
  const titleOf = (thread: string) => pages.bySubject.get(thread)?.panel.title;

  return {
    async askAgent(clicked?: { thread?: string } & Partial<AgentStatus>) {
      const editor = vscode.window.activeTextEditor;
      const excerpts = editor ? selectionsOf(editor) : [];
      await link.ensureRunning();
      const ofRow = { thread: clicked?.thread, agent: clicked?.name };
      const target = (ofRow.thread ?? ofRow.agent) ? ofRow : await pickTarget(link, titleOf);
      if (!target) return;

      const thread = target.thread ?? `editor-${randomBytes(4).toString("hex")}`;
      const page = pages.open(thread, editor ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active);
      const { content } = page;
      if (target.agent) content.opening = { agent: target.agent, folder: folderOf(editor) };
      const kept = content.excerpts.filter(
        (old) => !excerpts.some(({ place }) => place === old.place),
      );
      content.excerpts = [...kept, ...excerpts];
      page.refresh();
      page.focusComposer();
    },
  };
}

async function pickTarget(link: DaemonLink, titleOf: (thread: string) => string | undefined) {
  const [{ agents }, { threads }] = await Promise.all([
    link.call(agentMethods.list, {}),
    link.call(conversationMethods.list, { limit: RECENT_THREADS }),
  ]);
  if (agents.length === 0) {
    const message = "No agent was found. Install Codex, Claude Code or Pi and log in to it.";
    throw new BridgeError("agent_unavailable", message);
  }
  const separator = (text: string) => ({ label: text, kind: vscode.QuickPickItemKind.Separator });
  const fresh: Target[] = agents.map(({ name }) => ({ label: label(name), agent: name }));
  const recent: Target[] = threads.map(({ name, agent, updatedAt }) => ({
    label: label(titleOf(name) ?? name),
    description: label(`${agent} · ${dateAndTime(updatedAt)}`),
    thread: name,
  }));
  if (fresh.length === 1 && recent.length === 0) return fresh[0];
  return vscode.window.showQuickPick<Target>(
    [separator("new thread"), ...fresh, separator("follow up"), ...recent],
    { title: "Ask Agent", placeHolder: "Start a thread with an agent, or go on with one" },
  );
}

function selectionsOf({ document, selections }: vscode.TextEditor): Excerpt[] {
  return selections
    .filter((selection) => !selection.isEmpty)
    .map((selection) => {
      const first = selection.start.line + 1;
      // A selection of whole lines ends at the start of the next.
      const last = selection.end.line + (selection.end.character === 0 ? 0 : 1);
      const lines = first === last ? `line ${first}` : `lines ${first}-${last}`;
      return {
        place: `${vscode.workspace.asRelativePath(document.uri, false)}, ${lines}`,
        language: document.languageId,
        text: document.getText(selection),
      };
    });
}

function folderOf(editor: vscode.TextEditor | undefined): string | undefined {
  const folder = editor && vscode.workspace.getWorkspaceFolder(editor.document.uri);
  return (folder ?? vscode.workspace.workspaceFolders?.[0])?.uri.fsPath;
}
