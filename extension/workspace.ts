import { existsSync, realpathSync } from "node:fs";
import * as vscode from "vscode";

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
