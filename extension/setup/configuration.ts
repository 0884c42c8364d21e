import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import * as vscode from "vscode";
import { descriptionAt, type Schema, suggestionsAfter } from "./schema-lookup";
import { STARTER_CONFIG } from "./starter-config";

/** It needs no daemon, since a mistake in this file is what keeps one from starting. */
export async function openConfiguration(configFile: string): Promise<void> {
  if (!existsSync(configFile)) {
    mkdirSync(dirname(configFile), { recursive: true, mode: 0o700 });
    writeFileSync(configFile, STARTER_CONFIG, { flag: "wx", mode: 0o600 });
  }
  await vscode.window.showTextDocument(vscode.Uri.file(configFile), { preview: false });
}

/** Completion and hovers from the schema that the build emits. */
export function assistWithConfiguration(configFile: string, schemaFile: string): vscode.Disposable {
  const selector = { scheme: "file", language: "yaml" };
  const readSchema = () => JSON.parse(readFileSync(schemaFile, "utf8")) as Schema;
  const linesUpTo = (document: vscode.TextDocument, end: vscode.Position) =>
    document.getText(new vscode.Range(new vscode.Position(0, 0), end)).split(/\r?\n/);

  return vscode.Disposable.from(
    vscode.languages.registerCompletionItemProvider(selector, {
      provideCompletionItems(document, position) {
        if (!isOursToAssist(document, configFile)) return undefined;
        const suggestions = suggestionsAfter(readSchema(), linesUpTo(document, position));
        return suggestions.map(({ text, kind, description }) => {
          const icon = vscode.CompletionItemKind[kind === "key" ? "Property" : "EnumMember"];
          const item = new vscode.CompletionItem(text, icon);
          item.insertText = kind === "key" ? `${text}: ` : text;
          item.detail = description;
          return item;
        });
      },
    }),
    vscode.languages.registerHoverProvider(selector, {
      provideHover(document, position) {
        if (!isOursToAssist(document, configFile)) return undefined;
        const lines = linesUpTo(document, document.lineAt(position).range.end);
        const text = descriptionAt(readSchema(), lines);
        return text ? new vscode.Hover(new vscode.MarkdownString().appendText(text)) : undefined;
      },
    }),
  );
}

/** For a file in the usual place, the manifest gives the schema to Red Hat's YAML extension. */
function isOursToAssist({ uri }: vscode.TextDocument, configFile: string): boolean {
  if (uri.fsPath !== vscode.Uri.file(configFile).fsPath) return false;
  const hasHelp = vscode.extensions.getExtension("redhat.vscode-yaml") !== undefined;
  return !hasHelp || !uri.path.endsWith("/agent-bridge/config.yaml");
}
