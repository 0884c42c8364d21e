import { randomBytes } from "node:crypto";
import * as vscode from "vscode";
import { dateAndTime } from "../../daemon/present/wording";
import type { AgentStatus } from "../../daemon/protocol/agents-api";
import { conversationMethods } from "../../daemon/protocol/conversation-api";
import { agentNames } from "../agents/choices";
import type { DaemonLink } from "../daemon/link";
import { notifyOfThreads } from "../needs/notifications";
import type { NeedsWatcher } from "../needs/watcher";
import type { Commands } from "../ui/commands";
import { Pages } from "../ui/pages/pages";
import { showPicker } from "../ui/prompts";
import { selectedExcerpts } from "../ui/selection";
import { label } from "../ui/text";
import { Conversation } from "./conversation";
import { Openings } from "./openings";

const RECENT_THREADS = 20;

interface Target {
  agent?: string;
  thread?: string;
}

type Choice = Target & vscode.QuickPickItem;

export function askCommands(
  context: vscode.ExtensionContext,
  link: DaemonLink,
  needs: NeedsWatcher,
): Commands {
  const openings = new Openings(context.workspaceState);
  const pages = new Pages(
    context,
    link,
    "agentBridge.thread",
    (name) => new Conversation(link, name, openings.of(name)),
  );
  const isInSight = (thread: string) => pages.bySubject.get(thread)?.panel.visible === true;
  context.subscriptions.push(notifyOfThreads(needs, isInSight));

  return {
    openThread: (thread: string) => pages.open(thread, vscode.ViewColumn.Active),

    async askAgent(clicked?: Partial<AgentStatus>) {
      const editor = vscode.window.activeTextEditor;
      const excerpts = selectedExcerpts();
      await link.ensureRunning();
      const target: Target | undefined = clicked?.name
        ? { agent: clicked.name }
        : await pickTarget(link);
      if (!target) return;

      const thread = target.thread ?? `editor-${randomBytes(4).toString("hex")}`;
      if (target.agent)
        await openings.keep(thread, { agent: target.agent, folder: folderOf(editor) });
      const page = pages.open(thread, editor ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active);
      const { content } = page;
      const kept = content.excerpts.filter(
        (old) => !excerpts.some(({ place }) => place === old.place),
      );
      content.excerpts = [...kept, ...excerpts];
      page.refresh();
      page.focusComposer();
    },
  };
}

async function pickTarget(link: DaemonLink) {
  const [agents, { threads }] = await Promise.all([
    agentNames(link),
    link.call(conversationMethods.list, { limit: RECENT_THREADS }),
  ]);
  const separator = (text: string) => ({ label: text, kind: vscode.QuickPickItemKind.Separator });
  const fresh: Choice[] = agents.map((name) => ({ label: label(name), agent: name }));
  const recent: Choice[] = threads.map((thread) => ({
    label: label(thread.title ?? thread.name),
    description: label(`${thread.agent} · ${dateAndTime(thread.updatedAt)}`),
    thread: thread.name,
  }));
  if (fresh.length === 1 && recent.length === 0) return fresh[0];
  return showPicker<Choice>(
    [separator("new thread"), ...fresh, separator("follow up"), ...recent],
    { title: "Ask Agent", placeHolder: "Start a thread with an agent, or go on with one" },
  );
}

function folderOf(editor: vscode.TextEditor | undefined): string | undefined {
  const folder = editor && vscode.workspace.getWorkspaceFolder(editor.document.uri);
  return (folder ?? vscode.workspace.workspaceFolders?.[0])?.uri.fsPath;
}
