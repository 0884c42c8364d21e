import { relative } from "node:path";
import * as vscode from "vscode";
import { isInside } from "../../daemon/host/locations";
import type { AgentStatus } from "../../daemon/protocol/agents-api";
import type { Summary } from "../../daemon/protocol/collaboration";
import type { RoutineNode } from "../routines/view";
import { choiceFor, onRun } from "../runs/pick-run";
import type { Commands } from "../ui/commands";
import { Panels } from "../ui/pages/panels";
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
  const { link } = outlets;
  const services = { ...outlets, memory: context.workspaceState };
  const composers = new Panels(context, {
    viewType: "agentBridge.composer",
    entry: "composer",
    // Kept while hidden, for the caret and the history of undo.
    options: { retainContextWhenHidden: true },
    hostFor: (panel, subject: Subject) =>
      new Composer(panel, purposeOf(subject), drafts.of(subject), services),
  });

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

    const column = isBeside ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
    (await composers.open(subject, title, column))?.showDraft();
    await link.ensureRunning();
  }

  const isBeside = () => vscode.window.activeTextEditor !== undefined;
  return {
    newCollaboration: () => open("collaboration", { withSelection: true }),
    newCollaborationWithSelection: () => open("collaboration", { withSelection: true }),
    newCollaborationWithFiles: (clicked: vscode.Uri, selected?: vscode.Uri[]) =>
      open("collaboration", { files: chosenFiles(clicked, selected) }),
    // Only on macOS can one dialog choose both files and folders, so folders have their own.
    async newCollaborationWithFolders() {
      const folders = await vscode.window.showOpenDialog({
        title: "Attach Folders",
        openLabel: "Attach",
        canSelectMany: true,
        canSelectFiles: false,
        canSelectFolders: true,
      });
      if (folders) await open("collaboration", { files: folders });
    },
    // The title bar of Source Control says which repository it belongs to.
    reviewMyChanges: (clicked?: Partial<vscode.SourceControl>) =>
      open("review", { values: clicked?.rootUri && { repository: clicked.rootUri.fsPath } }),
    followUp: onRun(link, COMPLETED_RUN, ({ id }, clicked?: { run?: Summary; goal?: string }) =>
      open(`followUp/${id}`, { text: clicked?.goal }),
    ),
    fixFindings: onRun(link, COMPLETED_REVIEW, ({ id }) => open(`followUp/${id}`)),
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
