// A run's copies of its sources. The receipt holds their hashes, so a stray key must not change one.
import { readFile } from "node:fs/promises";
import * as vscode from "vscode";
import { provideReadOnly } from "../ui/text-documents";

const SCHEME = "agent-bridge-source";

export function provideSources(): vscode.Disposable {
  return provideReadOnly(SCHEME, undefined, (uri) => readFile(uri.with({ scheme: "file" }).fsPath));
}

export function sourceUri(path: string): vscode.Uri {
  return vscode.Uri.file(path).with({ scheme: SCHEME });
}
