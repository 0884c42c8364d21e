import * as vscode from "vscode";
import type { Summary } from "../../daemon/protocol/collaboration";
import { collaborationMethods } from "../../daemon/protocol/collaboration-api";
import { BridgeError } from "../../daemon/protocol/errors";
import { excerpt } from "../../daemon/present/plain-text";
import type { Caller } from "../daemon/link";
import { label } from "../ui/text";
import { type Address, provideLiveText, uriOf } from "../ui/text-documents";

export const DRAFT_SCHEME = "agent-bridge";

/** Drafts and results as read-only documents, so that a stray key cannot spoil a receipt. */
export function registerDocuments(daemon: Caller): vscode.Disposable {
  return provideLiveText(DRAFT_SCHEME, undefined, (address) => read(daemon, address));
}

/** Version 0 is the empty text before the first. */
export async function openVersionDiff(run: Summary, from: number, to: number): Promise<void> {
  const before = documentUri(run, `v${from}.md`, { version: String(from), as: "before" });
  const after = documentUri(run, `v${to}.md`, { version: String(to) });
  // Read both first: a failure is then one plain error instead of half a diff.
  await Promise.all([before, after].map(async (uri) => vscode.workspace.openTextDocument(uri)));
  const title = `${from === 0 ? "empty" : `v${from}`} ↔ v${to} · ${excerpt(run.goal, 30)}`;
  await vscode.commands.executeCommand("vscode.diff", before, after, label(title));
}

export async function openResult(daemon: Caller, id: string): Promise<void> {
  const run = await daemon.call(collaborationMethods.summary, { id });
  await vscode.window.showTextDocument(resultUri(run), { preview: false });
}

/** Only an approved result is called final.md; any other says so in its tab. */
function resultUri(run: Summary): vscode.Uri {
  if (run.status === "completed") return documentUri(run, "final.md", { kind: "final" });
  if (run.status === "degraded") {
    // The editor keeps a document by its address, and a run can degrade more than once.
    const address = { kind: "best-effort", at: String(run.updatedAt) };
    return documentUri(run, "best-effort (not approved).md", address);
  }
  if (run.draftVersion === 0) throw new BridgeError("not_found", "This run has no draft yet.");
  const version = String(run.draftVersion);
  return documentUri(run, `draft v${version} (not approved).md`, { version });
}

function documentUri(run: Summary, name: string, address: Record<string, string>): vscode.Uri {
  return uriOf(DRAFT_SCHEME, `${run.id}/${name}`, { id: run.id, ...address });
}

async function read(daemon: Caller, address: Partial<Address>): Promise<string> {
  const id = address.id ?? "";
  if (address.version !== undefined) {
    const version = Number(address.version);
    if (version === 0) return "";
    return (await daemon.call(collaborationMethods.draft, { id, version })).content;
  }
  const artifact = await daemon.call(collaborationMethods.artifact, { id });
  if (artifact.kind !== address.kind) {
    throw new BridgeError("conflict", "This run has moved on. Use Open Result again.");
  }
  return artifact.content;
}
