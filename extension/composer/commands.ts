import { relative } from "node:path";
import * as vscode from "vscode";
import { isInside } from "../../daemon/host/is-inside";
import type { AgentStatus } from "../../daemon/protocol/agents-api";
import type { Summary } from "../../daemon/protocol/collaboration";
import type { RoutineNode } from "../routines/view";
import { choiceFor, onRun } from "../runs/pick-run";
import type { Commands } from "../ui/commands";
import { pageHtml, pageOptions } from "../ui/pages/html";
import { RestoredTabs } from "../ui/pages/restored-tabs";
import { selectedExcerpts } from "../ui/selection";
import { onRow } from "../ui/tree";
import { workspaceFolders } from "../ui/workspace";
import { attachUris } from "./box/host";
import { Composer } from "./composer";
import type { Drafts } from "./drafts";
import { draftOf, folderOf } from "./form/edited-routine";
import type { Values } from "./form/form";
import { folderKey } from "./form/place";
import { repositoriesOf, repositoryAround } from "./repositories";
import type { Outlets } from "./send";
import { purposeOf, type Subject } from "./subjects";

const VIEW_TYPE = "agentBridge.composer";

const COMPLETED_RUN = { ...choiceFor("followUp"), title: "Follow Up Which Run?" };
const COMPLETED_REVIEW = {
  ...choiceFor("fixFindings", "review"),
  title: "Fix the Findings of Which Review?",
};

/** What a command brings to a draft. Whatever that holds already stays. */
interface Opening {
  text?: string;
  values?: Values;
  files?: vscode.Uri[];
  withSelection?: boolean;
  isBeside?: boolean;
}

export function composerCommands(
  context: vscode.ExtensionContext,
  drafts: Drafts,
  outlets: Outlets,
): Commands {
  const { extensionUri, workspaceState: memory } = context;
  const { link } = outlets;
  const composers = new Map<Subject, Composer>();
  const restored = new RestoredTabs(memory, VIEW_TYPE);

  function adopt(panel: vscode.WebviewPanel, subject: Subject): void {
    const services = { ...outlets, memory };
    composers.set(subject, new Composer(panel, purposeOf(subject), drafts.of(subject), services));
    panel.onDidDispose(() => composers.delete(subject));
    restored.remember(panel, subject);
    panel.iconPath = vscode.Uri.joinPath(extensionUri, "media", "icon.svg");
    panel.webview.options = pageOptions(extensionUri);
    panel.webview.html = pageHtml(panel.webview, extensionUri, subject, "composer");
  }

  async function open(subject: Subject, opening: Opening = {}): Promise<void> {
    const { title, kindKey, usualKind, remembersKind } = purposeOf(subject);
    const { text, values, files = [], withSelection, isBeside } = opening;
    const draft = drafts.of(subject);
    const typed = draft.unsent.text;
    const place = files[0] ?? vscode.window.activeTextEditor?.document.uri;
    const given = {
      ...(typed === "" && repositoryValue(place)),
      ...(usualKind && !remembersKind && { [kindKey]: usualKind.value }),
      ...values,
    };
    if (Object.keys(given).length > 0 && !subject.includes("/")) draft.choose(given);
    if (text && !typed.includes(text))
      draft.change({ text: [typed, text].filter(Boolean).join("\n\n") });
    if (withSelection) draft.attachExcerpts(selectedExcerpts());
    await attachUris(draft, files);

    const isRestored = !composers.has(subject) && (await restored.reveal(subject));
    const composer = composers.get(subject);
    if (composer) {
      composer.panel.reveal();
      composer.showDraft();
    } else if (!isRestored) {
      const column = isBeside ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
      // Kept while hidden, for the caret and the history of undo.
      const options = { ...pageOptions(extensionUri), retainContextWhenHidden: true };
      adopt(vscode.window.createWebviewPanel(VIEW_TYPE, title, column, options), subject);
    }
    await link.ensureRunning();
  }

  context.subscriptions.push(
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel(panel, state?: { subject: Subject }) {
        if (state && !composers.has(state.subject)) adopt(panel, state.subject);
        else panel.dispose();
        return Promise.resolve();
      },
    }),
  );

  const followUp =
    (text?: string) =>
    ({ id }: Summary) =>
      open(`followUp/${id}`, { text });
  const isBeside = () => vscode.window.activeTextEditor !== undefined;
  return {
    newCollaboration: () => open("collaboration", { withSelection: true }),
    newCollaborationWithSelection: () => open("collaboration", { withSelection: true }),
    newCollaborationWithFiles: (clicked: vscode.Uri, selected?: vscode.Uri[]) =>
      open("collaboration", { files: chosenFiles(clicked, selected) }),
    // The title bar of Source Control says which repository it belongs to.
    reviewMyChanges: (clicked?: Partial<vscode.SourceControl>) =>
      open("review", { values: clicked?.rootUri && { repository: clicked.rootUri.fsPath } }),
    followUp: (clicked?: { run?: Summary; goal?: string }) =>
      onRun(link, COMPLETED_RUN, followUp(clicked?.goal))(clicked),
    fixFindings: onRun(link, COMPLETED_REVIEW, followUp()),
    askAgent: (clicked?: Partial<AgentStatus>) =>
      open("question", {
        values: clicked?.name ? { agent: clicked.name, thread: "" } : {},
        withSelection: true,
        isBeside: isBeside(),
      }),
    askAgentWithFiles: (clicked: vscode.Uri, selected?: vscode.Uri[]) =>
      open("question", { files: chosenFiles(clicked, selected), isBeside: isBeside() }),
    newRoutine: () => open("routine"),
    editRoutine: onRow(({ routine }: RoutineNode) => {
      const subject = `editRoutine/${routine.name}` as const;
      const folder = folderOf(routine.task);
      const root = folder && (repositoryAround(folder) ?? folder);
      drafts.of(subject).startFrom(draftOf(routine, purposeOf(subject).kindKey, root));
      return open(subject);
    }),
  };
}

/** Only the explorer gives a list. */
function chosenFiles(clicked: vscode.Uri, selected?: vscode.Uri[]): vscode.Uri[] {
  return Array.isArray(selected) && selected.length > 0 ? selected : [clicked];
}

/** Chooses the repository that holds this, among those of the window. */
function repositoryValue(uri: vscode.Uri | undefined): Values {
  if (uri?.scheme !== "file") return {};
  const folders = workspaceFolders();
  const [innermost] = repositoriesOf(folders)
    .filter(({ root }) => isInside(uri.fsPath, root))
    .sort((a, b) => b.root.length - a.root.length);
  if (!innermost) return {};
  const { root } = innermost;
  // A window may have several folders of one repository open.
  const opened = folders.filter((folder) => isInside(folder, root));
  const around = opened.length > 1 && opened.findLast((folder) => isInside(uri.fsPath, folder));
  return { repository: root, ...(around && { [folderKey(root)]: relative(root, around) }) };
}
