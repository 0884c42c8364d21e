import { readFile, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import * as vscode from "vscode";
import { messageOf } from "../../../daemon/host/errors";
import { sha256 } from "../../../daemon/host/sha256";
import { excerpt, oneLine } from "../../../daemon/present/plain-text";
import { type Attachment, type Draft, Drafts, nameOf, pathsIn } from "../drafts";
import { matchFiles } from "./mentions";
import type { Chip, FileMatch, FromBox, ToBox } from "./messages";
import { workspaceFiles } from "./workspace-files";

const IMAGE = /\.(png|jpe?g|gif|webp)$/i;
const MAX_PREVIEW_BYTES = 10_000_000;
const DETAIL_CHARACTERS = 300;

/** Not in the workspace's own storage, whose folder can change with a reload of a remote window. */
export function draftsOfWorkspace({ globalStorageUri }: vscode.ExtensionContext): Drafts {
  const { workspaceFile, workspaceFolders } = vscode.workspace;
  const workspace = (workspaceFile ?? workspaceFolders?.[0]?.uri)?.toString() ?? "";
  return new Drafts(join(globalStorageUri.fsPath, "drafts", sha256(workspace).slice(0, 16)));
}

/** Keeps the attachments of a page's box in the draft, for as long as the page is open. */
export function serveBox(panel: vscode.WebviewPanel, draft: Draft): void {
  const { webview } = panel;
  const post = (message: ToBox) => void webview.postMessage(message);
  let shown: Attachment[] | undefined;
  let files: Promise<FileMatch[]> | undefined;

  function showChips(): void {
    if (shown === draft.unsent.attachments) return;
    shown = draft.unsent.attachments;
    post({ type: "box/chips", chips: shown.map(chipOf) });
  }

  async function receive(message: FromBox): Promise<void> {
    const named = draft.unsent.attachments.filter(({ id }) => "id" in message && id === message.id);
    const [path] = pathsIn(named);
    switch (message.type) {
      case "box/ready":
        shown = undefined;
        showChips();
        return;
      case "box/browse":
        return attachUris(draft, await browse());
      case "box/attachUris":
        return attachUris(draft, message.uris.map(ownUri));
      case "box/attachBytes":
        draft.attachCopy(message.name, new Uint8Array(message.bytes));
        return;
      case "box/remove":
        draft.detach(named);
        return;
      case "box/open":
        return path === undefined ? undefined : open(path);
      case "box/preview":
        if (path === undefined || (await stat(path)).size > MAX_PREVIEW_BYTES) return;
        post({ ...message, type: "box/preview", bytes: await bytesOf(path) });
        return;
      case "box/find": {
        const { query } = message;
        // Listed afresh as each mention begins.
        if (query === "" || !files) files = workspaceFiles();
        post({ type: "box/found", query, files: matchFiles(await files, query) });
        return;
      }
    }
  }

  draft.listeners.add(showChips);
  const listener = webview.onDidReceiveMessage((message: FromBox) =>
    receive(message).catch((error: unknown) =>
      post({ type: "box/refused", text: messageOf(error) }),
    ),
  );
  panel.onDidDispose(() => {
    draft.listeners.delete(showChips);
    listener.dispose();
  });
}

/** What has no path, such as an untitled file, is copied as it is now. */
export async function attachUris(draft: Draft, uris: vscode.Uri[]): Promise<void> {
  for (const uri of uris) {
    if (uri.scheme === "file") draft.attachPath(uri.fsPath);
    else draft.attachCopy(basename(uri.path), await contentOf(uri));
  }
}

async function contentOf(uri: vscode.Uri): Promise<string | Uint8Array> {
  const shown = vscode.workspace.textDocuments.find((each) => String(each.uri) === String(uri));
  return shown?.getText() ?? vscode.workspace.fs.readFile(uri);
}

/** The page runs beside the window, to which the files of this machine may be remote. */
function ownUri(written: string): vscode.Uri {
  const uri = vscode.Uri.parse(written, true);
  return uri.scheme === "vscode-remote" ? vscode.Uri.file(uri.path) : uri;
}

async function browse(): Promise<vscode.Uri[]> {
  const options = { title: "Attach Files", openLabel: "Attach", canSelectMany: true };
  return (await vscode.window.showOpenDialog(options)) ?? [];
}

async function open(path: string): Promise<void> {
  const uri = vscode.Uri.file(path);
  if ((await stat(path)).isDirectory())
    await vscode.commands.executeCommand("revealInExplorer", uri);
  else await vscode.commands.executeCommand("vscode.open", uri, vscode.ViewColumn.Beside);
}

async function bytesOf(path: string): Promise<ArrayBuffer> {
  return new Uint8Array(await readFile(path)).buffer;
}

function chipOf(attachment: Attachment): Chip {
  const { id } = attachment;
  const name = oneLine(nameOf(attachment));
  if ("excerpt" in attachment) {
    const detail = excerpt(attachment.excerpt.text, DETAIL_CHARACTERS);
    return { id, name, detail, isImage: false };
  }
  const detail = attachment.isCopy ? name : oneLine(attachment.path);
  return { id, name, detail, isImage: IMAGE.test(name) };
}
