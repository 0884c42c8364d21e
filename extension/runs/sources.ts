import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import * as vscode from "vscode";
import { showPicker } from "../ui/prompts";
import { selectedExcerpts } from "../ui/selection";
import { label } from "../ui/text";

/** A saved file or folder, or text that only the editor has: a selection, or unsaved changes. */
export type Source = { path: string } | { name: string; text: string };

export function fileSource(uri: vscode.Uri): Source {
  const open = vscode.workspace.textDocuments.find(
    (each) => each.uri.toString() === uri.toString(),
  );
  const isOnlyInEditor = open && (open.isDirty || uri.scheme !== "file");
  return isOnlyInEditor ? { name: basename(uri.path), text: open.getText() } : { path: uri.fsPath };
}

export function selectionSources(): Source[] {
  return selectedExcerpts().map(({ place, text }) => ({ name: basename(place), text }));
}

export async function pickSources(title: string): Promise<Source[] | undefined> {
  const openFiles = vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .flatMap(({ input }) => (showsOneFile(input) ? [input.uri] : []))
    .filter(({ scheme }) => scheme === "file" || scheme === "untitled");
  // Only on macOS can one dialog choose both files and folders.
  const browse = [
    { label: "Other files…", source: undefined, canSelectFolders: false },
    { label: "Folders…", source: undefined, canSelectFolders: true },
  ];
  const choices = [
    ...selectionSources().map((source) => ({
      label: "The selection",
      description: label(nameOf(source)),
      picked: true,
      source,
    })),
    ...[...new Map(openFiles.map((uri) => [uri.toString(), uri])).values()].map((uri) => ({
      label: label(vscode.workspace.asRelativePath(uri)),
      source: fileSource(uri),
    })),
    ...browse,
  ];
  const picked = await showPicker(choices, {
    title,
    placeHolder: "Tick any text, documents or images for the agents, or just press Enter.",
    canPickMany: true,
  });
  if (!picked) return undefined;
  const sources = picked.flatMap(({ source }) => source ?? []);
  for (const { canSelectFolders } of browse.filter((choice) => picked.includes(choice))) {
    const others = await vscode.window.showOpenDialog({
      title: "Sources",
      openLabel: "Add",
      canSelectMany: true,
      canSelectFiles: !canSelectFolders,
      canSelectFolders,
    });
    if (!others) return undefined;
    sources.push(...others.map(fileSource));
  }
  return sources;
}

/** An image or a PDF opens in a custom editor. */
function showsOneFile(input: unknown): input is vscode.TabInputText | vscode.TabInputCustom {
  return input instanceof vscode.TabInputText || input instanceof vscode.TabInputCustom;
}

export function nameOf(source: Source): string {
  return "path" in source ? basename(source.path) : source.name;
}

/** The daemon copies its sources as it starts a run, so text needs a file only for that long. */
export async function withSourceFiles<Result>(
  sources: Source[],
  use: (paths: string[]) => Promise<Result>,
): Promise<Result> {
  const scratch = await mkdtemp(join(tmpdir(), "agent-bridge-"));
  async function pathOf(source: Source): Promise<string> {
    if ("path" in source) return source.path;
    const path = join(await mkdtemp(join(scratch, "source-")), source.name);
    await writeFile(path, source.text);
    return path;
  }
  try {
    return await use(await Promise.all(sources.map(pathOf)));
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
