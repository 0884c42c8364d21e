import { posix } from "node:path";
import pLimit from "p-limit";
import * as vscode from "vscode";
import type { ChangedFile } from "../../../daemon/protocol/coding";
import { label } from "../../ui/text";
import type { Details } from "../details";
import { type Comparison, type Comparisons, sideName } from "./comparisons";
import { CODE_SCHEME, type CodeAddress, codeAddressOf, codeUri } from "./files";
import type { UnseenFile } from "./viewed";

/** What the editor's own preview can show. */
const IMAGE = /\.(png|jpe?g|gif|webp|avif|bmp|ico)$/i;

type ShownFile = ChangedFile & Pick<UnseenFile, "seenAt">;
type Halves = [before: vscode.Uri, after: vscode.Uri];

function halvesOf({ run, from, to }: Comparison, file: ShownFile, binaryAs: CodeAddress["as"]) {
  const { id } = run;
  const older = file.seenAt ? { side: to, commit: file.seenAt } : { side: from };
  return [
    codeUri(file.oldPath, { id, ...older, as: file.binary ? binaryAs : "before" }),
    codeUri(file.path, { id, side: to, as: file.binary ? binaryAs : "after" }),
  ] satisfies Halves;
}

function sidesInWords({ run, from, to, sinceLastLook }: Comparison): string {
  return `${sinceLastLook ? "last look" : sideName(run, from)} ↔ ${sideName(run, to)}`;
}

export async function openFileDiff(comparison: Comparison, file: ShownFile): Promise<void> {
  const isImage = file.binary && IMAGE.test(file.path);
  const [before, after] = halvesOf(comparison, file, isImage ? "bytes" : "summary");
  // Read both first: a failure is then one plain error instead of half a diff.
  await Promise.all([before, after].map(async (uri) => vscode.workspace.fs.stat(uri)));

  const name =
    file.status === "renamed" ? `${file.oldPath} → ${file.path}` : posix.basename(file.path);
  const how = file.status === "added" || file.status === "deleted" ? `${file.status}, ` : "";
  const title = label(`${name} (${how}${sidesInWords(comparison)})`);
  if (isImage && how !== "") {
    const only = file.status === "added" ? after : before;
    await vscode.commands.executeCommand("vscode.open", only, {}, title);
  } else {
    await vscode.commands.executeCommand("vscode.diff", before, after, title, {});
  }
}

/** A problem can only name one file, so the base's half of a deletion is opened as its diff. */
export function leadToDiffs(details: Details, comparisons: Comparisons): vscode.Disposable {
  async function replace(tab: vscode.Tab, uri: vscode.Uri): Promise<void> {
    const { id, side, path } = codeAddressOf(uri);
    if (side !== "base") return;
    const comparison: Comparison = { run: await details.of(id), from: "base", to: "integration" };
    const file = (await comparisons.filesOf(comparison)).find((each) => each.path === path);
    if (file?.status !== "deleted") return;
    await openFileDiff(comparison, file);
    if (tab.group.tabs.includes(tab)) await vscode.window.tabGroups.close(tab);
  }

  return vscode.window.tabGroups.onDidChangeTabs(({ opened }) => {
    for (const tab of opened) {
      const uri = tab.input instanceof vscode.TabInputText ? tab.input.uri : undefined;
      // If that fails, the file itself stays in sight.
      if (uri?.scheme === CODE_SCHEME) replace(tab, uri).catch(() => undefined);
    }
  });
}

/**
 * All files of a comparison in one tab. Their text follows the worktrees by itself, but the editor
 * fixes the list of files as it opens the tab. So one that is in front is replaced when that changes.
 */
export class MultiDiffs {
  private readonly byTitle = new Map<string, { comparison: Comparison; listing: string }>();
  private readonly listeners: vscode.Disposable[];
  private readonly inTurn = pLimit(1);

  constructor(private readonly comparisons: Comparisons) {
    // A tab whose worktree has gone stays as it is.
    const check = () => void this.inTurn(() => this.renewFront()).catch(() => undefined);
    this.listeners = [
      comparisons.onDidChange(check),
      vscode.window.tabGroups.onDidChangeTabs(check),
      vscode.workspace.onDidChangeTextDocument(({ document }) => isCommentBox(document) && check()),
      vscode.window.onDidChangeVisibleTextEditors(check),
    ];
  }

  async open(comparison: Comparison): Promise<void> {
    const files = await this.comparisons.filesOf(comparison);
    if (files.length > 0) await this.inTurn(() => this.show(comparison, files));
    else
      void vscode.window.showInformationMessage(
        label(`No file differs: ${sidesInWords(comparison)}.`),
      );
  }

  dispose(): void {
    vscode.Disposable.from(...this.listeners).dispose();
  }

  private async show(comparison: Comparison, files: ShownFile[]): Promise<void> {
    const title = label(`${sidesInWords(comparison)} · ${comparison.run.id}`);
    const older = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs);
    await vscode.window.tabGroups.close(older.filter((tab) => tab.label.startsWith(title)));

    const entries = files.map((file) => {
      const [before, after] = halvesOf(comparison, file, "summary");
      const { status } = file;
      return [
        after,
        status === "added" ? undefined : before,
        status === "deleted" ? undefined : after,
      ];
    });
    this.byTitle.set(title, { comparison, listing: listingOf(files) });
    await vscode.commands.executeCommand("vscode.changes", title, entries);
  }

  private async renewFront(): Promise<void> {
    const front = () => vscode.window.tabGroups.activeTabGroup.activeTab;
    const tab = front();
    const [, shown] = [...this.byTitle].find(([title]) => tab?.label.startsWith(title)) ?? [];
    if (!shown) return;
    const files = await this.comparisons.filesOf(shown.comparison);
    if (front() !== tab || listingOf(files) === shown.listing || isWritingComment()) return;
    await this.show(shown.comparison, files);
  }
}

function isCommentBox({ uri }: vscode.TextDocument): boolean {
  return uri.scheme === "comment";
}

export function isWritingComment(): boolean {
  return vscode.window.visibleTextEditors.some(
    ({ document }) => isCommentBox(document) && document.getText() !== "",
  );
}

function listingOf(files: ShownFile[]): string {
  return JSON.stringify(
    files.map(({ status, oldPath, path, binary, seenAt }) => [
      status,
      oldPath,
      path,
      binary,
      seenAt,
    ]),
  );
}
