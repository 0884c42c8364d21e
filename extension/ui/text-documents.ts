import * as vscode from "vscode";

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

/** Read-only documents that are read again whenever `changes` gives the `id` of their address. */
export function provideLiveText(
  scheme: string,
  changes: vscode.Event<string>,
  read: (address: Partial<Address>) => Promise<string>,
): vscode.Disposable {
  const outdated = new vscode.EventEmitter<vscode.Uri>();
  return vscode.Disposable.from(
    outdated,
    changes((id) => {
      for (const { uri } of openDocuments(scheme, id)) outdated.fire(uri);
    }),
    vscode.workspace.registerTextDocumentContentProvider(scheme, {
      onDidChange: outdated.event,
      provideTextDocumentContent: (uri) => read(addressOf(uri)),
    }),
  );
}
