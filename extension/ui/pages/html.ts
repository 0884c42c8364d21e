import { randomBytes } from "node:crypto";
import * as vscode from "vscode";

/** The name of a page's script and of its styles. */
export type Entry = "page" | "composer";

export function pageOptions(extensionUri: vscode.Uri): vscode.WebviewOptions {
  const localResourceRoots = [vscode.Uri.joinPath(extensionUri, "dist", "webview")];
  return { enableScripts: true, enableForms: false, localResourceRoots };
}

/** It can load its own script and styles and nothing else, and no string can become markup. */
export function pageHtml(
  webview: vscode.Webview,
  extensionUri: vscode.Uri,
  subject: string,
  entry: Entry,
): string {
  const nonce = randomBytes(16).toString("hex");
  const file = (name: string) =>
    webview.asWebviewUri(vscode.Uri.joinPath(extensionUri, "dist", "webview", name)).toString();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src 'nonce-${nonce}'`,
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ].join("; ");
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Agent Bridge</title>
    <link rel="stylesheet" nonce="${nonce}" href="${file(`${entry}.css`)}">
  </head>
  <body data-subject="${encodeURIComponent(subject)}">
    <script defer nonce="${nonce}" src="${file(`${entry}.js`)}"></script>
  </body>
</html>`;
}
