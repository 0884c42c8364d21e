import * as vscode from "vscode";
import { codingMethods } from "../../../daemon/protocol/coding-api";
import { sha256 } from "../../../daemon/host/sha256";
import { counted } from "../../../daemon/present/wording";
import type { Caller } from "../../daemon/link";
import { addressOf, openDocuments, registerReadOnly, uriOf } from "../../ui/text-documents";
import type { Changes, Comparisons, Side } from "./comparisons";

export const CODE_SCHEME = "agent-bridge-code";

export interface CodeAddress {
  id: string;
  side: Side;
  /** The older or newer half of a diff, a line about a binary file, or its very bytes. */
  as: "before" | "after" | "summary" | "bytes";
  /** Shows the file as it was then, in place of following its side. */
  commit?: string;
}

/** The side is not in the path, since the editor takes a diff of two paths for a rename. */
export function codeUri(path: string, { id, side, as, commit }: CodeAddress): vscode.Uri {
  if (as !== "bytes") return uriOf(CODE_SCHEME, path, { id, side, as, ...(commit && { commit }) });
  // The preview of an image cannot load an address that has a query.
  return uriOf(CODE_SCHEME, `${id}/${commit ? `${side}@${commit}` : side}/${path}`, {});
}

/** The older half of the file's diff. */
export function baseUri(id: string, path: string): vscode.Uri {
  return codeUri(path, { id, side: "base", as: "before" });
}

export function codeAddressOf(uri: vscode.Uri): CodeAddress & { path: string } {
  const path = uri.path.slice(1);
  const address = addressOf(uri);
  // That preview adds a query of its own.
  if (address.as) return { ...(address as unknown as CodeAddress), path };
  const [id = "", version = "", ...names] = path.split("/");
  const [side, commit] = version.split("@");
  return { id, side: side as Side, commit, as: "bytes", path: names.join("/") };
}

interface Reading {
  contentId: string;
  commit: string;
  bytes: Uint8Array;
  mtime: number;
}

/** The files of every side of a run, read-only, following a worktree as its agent edits it. */
export class CodeFiles {
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  private readonly readings = new Map<string, Reading>();
  private readonly disposables: { dispose(): unknown }[];

  constructor(
    private readonly daemon: Caller,
    private readonly comparisons: Comparisons,
  ) {
    this.disposables = [
      this.changed,
      comparisons.onDidChange((id) => this.outdate(id)),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.readings.delete(uri.toString())),
      registerReadOnly(
        CODE_SCHEME,
        {
          onDidChangeFile: this.changed.event,
          stat: (uri) => this.stat(uri),
          readFile: async (uri) => (await this.read(uri)).bytes,
        },
        new vscode.MarkdownString("Adopt the change to edit it in your repository."),
      ),
    ];
  }

  /** A commit that holds the file as it is shown. */
  async commitOf(uri: vscode.Uri): Promise<string> {
    return (await this.read(uri)).commit;
  }

  dispose(): void {
    vscode.Disposable.from(...this.disposables).dispose();
  }

  private async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    const { bytes, mtime } = await this.read(uri);
    return { type: vscode.FileType.File, ctime: 0, mtime, size: bytes.length };
  }

  private outdate(id: string): void {
    // An image is no document, so nothing says when it is closed. One that is open is read again.
    const images = [...this.readings.keys()]
      .map((key) => vscode.Uri.parse(key))
      .filter((uri) => codeAddressOf(uri).as === "bytes" && codeAddressOf(uri).id === id);
    for (const uri of images) this.readings.delete(uri.toString());
    const uris = [...images, ...openDocuments(CODE_SCHEME, id).map(({ uri }) => uri)];
    this.changed.fire(uris.map((uri) => ({ type: vscode.FileChangeType.Changed, uri })));
  }

  private async read(uri: vscode.Uri): Promise<Reading> {
    const { id, side, path, as, commit: pinned } = codeAddressOf(uri);
    const changes = await this.comparisons.between(id, "base", side);
    const contentId = pinned ?? contentIdOf(path, changes);
    const last = this.readings.get(uri.toString());
    if (last?.contentId === contentId) return last;

    const commit = pinned ?? changes.toCommit;
    const { base64 } = await this.daemon.call(codingMethods.file, { id, commit, path });
    // A side that lacks the file is the empty half of an addition or a deletion.
    const content = Buffer.from(base64 ?? "", "base64");
    const bytes = as === "summary" && base64 !== null ? summarize(content) : content;
    const reading = { contentId, commit, bytes, mtime: Date.now() };
    this.readings.set(uri.toString(), reading);
    return reading;
  }
}

/** Changes with the file, so that an edit to one file does not fetch all the others again. */
function contentIdOf(path: string, { files }: Changes): string {
  const changed = files.find((file) => file.path === path);
  if (changed) return changed.blob ?? "absent";
  return files.some((file) => file.oldPath === path) ? "absent" : "base";
}

function summarize(content: Buffer): Buffer {
  const hash = sha256(content);
  return Buffer.from(`Binary file, ${counted(content.length, "byte")}\nSHA-256 ${hash}`);
}
