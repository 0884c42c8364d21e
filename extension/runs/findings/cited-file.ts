import { join } from "node:path";
import * as vscode from "vscode";
import { workspaceUri } from "../../ui/workspace";
import { locate } from "../comments/locate";

export interface Citation {
  repository: string;
  path: string;
  line: number;
  quote: string;
}

/** Opens the user's own file. It may have changed since the snapshot, so the quotation leads. */
export async function openCitedFile(citation: Citation): Promise<void> {
  const uri = workspaceUri(join(citation.repository, citation.path));
  const document = await vscode.workspace.openTextDocument(uri);
  const text = document.getText();
  const { line } = locate(citation, text, text);
  await vscode.window.showTextDocument(document, { selection: document.lineAt(line - 1).range });
}
