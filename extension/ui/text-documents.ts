import * as vscode from "vscode";
import { messageOf } from "../../daemon/host/errors";

export type Address = Record<string, string>;

export function addressOf(uri: vscode.Uri): Partial<Address> {
  return Object.fromEntries(new URLSearchParams(uri.query));
}

/** The path only names the tab. What to read is in the query. */
export function uriOf(scheme: string, path: string, address: Address): vscode.Uri {
  const query = new URLSearchParams(address).toString();
  return vscode.Uri.from({ scheme, path: `/${path}`, query });
}

/** The open documents of a scheme that are about one run or thread. */
export function openDocuments(scheme: string, id: string): vscode.TextDocument[] {
  return vscode.workspace.textDocuments.filter(
    ({ uri }) => uri.scheme === scheme && addressOf(uri).id === id,
  );
}

/**
 * Read-only documents that are read again whenever `changes` gives the `id` of their address.
 * They are files to the editor, since it brings no other kind of document back after a reload.
 */
export function provideLiveText(
  scheme: string,
  changes: vscode.Event<string> | undefined,
  read: (address: Partial<Address>) => Promise<string>,
): vscode.Disposable {
  return provideReadOnly(scheme, changes, async (uri) => Buffer.from(await read(addressOf(uri))));
}

export function provideReadOnly(
  scheme: string,
  changes: vscode.Event<string> | undefined,
  read: (uri: vscode.Uri) => Promise<Uint8Array>,
): vscode.Disposable {
  const outdated = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  const readFile = (uri: vscode.Uri) =>
    read(uri).catch((error: unknown) =>
      Promise.reject(vscode.FileSystemError.Unavailable(messageOf(error))),
    );
  async function stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    const { length: size } = await readFile(uri);
    return { type: vscode.FileType.File, ctime: 0, mtime: Date.now(), size };
  }
  const type = vscode.FileChangeType.Changed;
  const listener = changes?.((id) =>
    outdated.fire(openDocuments(scheme, id).map(({ uri }) => ({ type, uri }))),
  );
  return vscode.Disposable.from(
    outdated,
    listener ?? vscode.Disposable.from(),
    registerReadOnly(scheme, { onDidChangeFile: outdated.event, stat, readFile }),
  );
}

/** `why` is shown to a user who types in one of the files. */
export function registerReadOnly(
  scheme: string,
  reader: Pick<vscode.FileSystemProvider, "onDidChangeFile" | "stat" | "readFile">,
  why?: vscode.MarkdownString,
): vscode.Disposable {
  const files: vscode.FileSystemProvider = {
    ...reader,
    watch: () => vscode.Disposable.from(),
    readDirectory: () => [],
    createDirectory: refuse,
    writeFile: refuse,
    delete: refuse,
    rename: refuse,
  };
  const options = { isCaseSensitive: true, isReadonly: why ?? true };
  return vscode.workspace.registerFileSystemProvider(scheme, files, options);
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}
