import { existsSync, realpathSync } from "node:fs";
import { join, sep } from "node:path";
import * as vscode from "vscode";
import { invalidInput } from "../../daemon/protocol/errors";

export function workspaceFolders(): string[] {
  return (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath);
}

/** Also by their real paths, which is how a terminal and Git name a folder behind a link. */
export function workspacePaths(): string[] {
  const folders = workspaceFolders();
  return [
    ...new Set([...folders, ...folders.filter(existsSync).map((path) => realpathSync(path))]),
  ];
}

/** A file that Git names by its real path, as the editor knows it. */
export function workspaceUri(realPath: string): vscode.Uri {
  for (const folder of workspaceFolders().filter(existsSync)) {
    const start = realpathSync(folder) + sep;
    if (realPath.startsWith(start))
      return vscode.Uri.file(join(folder, realPath.slice(start.length)));
  }
  return vscode.Uri.file(realPath);
}

export async function pickRepository(): Promise<string | undefined> {
  const folders = workspaceFolders();
  if (folders.length === 0) {
    throw invalidInput("This needs a Git repository. Open its folder first.");
  }
  if (folders.length === 1) return folders[0];
  const options = { placeHolder: "Which repository?" };
  return (await vscode.window.showWorkspaceFolderPick(options))?.uri.fsPath;
}
