import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import * as vscode from "vscode";
import { showPicker } from "../ui/prompts";
import { selectedExcerpts } from "../ui/selection";
import { label } from "../ui/text";

/** A saved file, or text that only the editor has: a selection, or unsaved changes. */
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
    .flatMap(({ input }) => (input instanceof vscode.TabInputText ? [input.uri] : []))
    .filter(({ scheme }) => scheme === "file" || scheme === "untitled");
  const browse = { label: "Other files…", source: undefined };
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
    browse,
  ];
  const picked = await showPicker(choices, {
    title,
    placeHolder: "Tick any text that the agents should read, or just press Enter.",
    canPickMany: true,
  });
  if (!picked) return undefined;
  const options = { canSelectMany: true, title: "Sources", openLabel: "Add" };
  const others = picked.includes(browse) ? await vscode.window.showOpenDialog(options) : [];
  return others && [...picked.flatMap(({ source }) => source ?? []), ...others.map(fileSource)];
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
