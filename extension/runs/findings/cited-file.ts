import { existsSync } from "node:fs";
import { join } from "node:path";
import * as vscode from "vscode";
import type { Detail } from "../../../daemon/protocol/collaboration";
import { workspaceUri } from "../../ui/workspace";
import { baseUri } from "../coding/files";
import { locate } from "../comments/locate";

export interface Citation {
  repository: string;
  path: string;
  line: number;
  quote: string;
  /** The run whose change deletes the file, if it does. */
  deletedIn?: string;
}

export function deletes({ snapshot, code }: Detail, path: string): boolean {
  const files = (snapshot ?? code)?.files ?? [];
  return files.some((file) => file.path === path && file.status === "deleted");
}

/** Opens the user's own file. It may have changed since the snapshot, so the quotation leads. */
export async function openCitedFile(citation: Citation): Promise<void> {
  const { repository, path, deletedIn } = citation;
  const own = workspaceUri(join(repository, path));
  const uri = deletedIn && !existsSync(own.fsPath) ? baseUri(deletedIn, path) : own;
  const document = await vscode.workspace.openTextDocument(uri);
  const text = document.getText();
  const { line } = locate(citation, text, text);
  await vscode.window.showTextDocument(document, { selection: document.lineAt(line - 1).range });
}
