import * as vscode from "vscode";
import type { Excerpt } from "../threads/excerpt";

/** What is selected in the active editor, with where it is from. */
export function selectedExcerpts(): Excerpt[] {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return [];
  const { document, selections } = editor;
  return selections
    .filter((selection) => !selection.isEmpty)
    .map((selection) => ({
      place: `${vscode.workspace.asRelativePath(document.uri, false)}, ${linesOf(selection)}`,
      language: document.languageId,
      text: document.getText(selection),
    }));
}

function linesOf({ start, end }: vscode.Range): string {
  const first = start.line + 1;
  // A selection of whole lines ends at the start of the next.
  const last = end.line + (end.character === 0 ? 0 : 1);
  return first === last ? `line ${first}` : `lines ${first}-${last}`;
}
