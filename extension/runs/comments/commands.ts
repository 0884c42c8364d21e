import * as vscode from "vscode";
import { traitsOf } from "../../../daemon/present/modes";
import type { Detail, LedgerItem } from "../../../daemon/protocol/collaboration";
import { collaborationMethods, MAX_QUOTE_CHARS } from "../../../daemon/protocol/collaboration-api";
import type { Caller } from "../../daemon/link";
import type { Commands } from "../../ui/commands";
import { offerFixes } from "../../ui/failures";
import { addressOf } from "../../ui/text-documents";
import { type Comparisons, worktreesOf } from "../coding/comparisons";
import { openFileDiff } from "../coding/diffs";
import type { CodeFiles } from "../coding/files";
import type { Details } from "../details";
import { openVersionDiff } from "../documents";
import { itemUri } from "./item-documents";
import { isOnBase, pageOf } from "./places";
import type { ReviewThreads } from "./threads";

export function reviewCommands(
  link: Caller,
  details: Details,
  comparisons: Comparisons,
  codeFiles: CodeFiles,
  threads: ReviewThreads,
): Commands {
  const runOf = ({ uri }: vscode.CommentThread) => addressOf(uri).id ?? "";

  async function anchorOf({ uri, range }: vscode.CommentThread) {
    const page = pageOf(uri);
    if (!page || page.kind === "item" || !range) return undefined;
    const document = await vscode.workspace.openTextDocument(uri);
    const lines = document.lineAt(range.start).range.union(document.lineAt(range.end).range);
    const quote = document.getText(lines).replaceAll("\r\n", "\n").trim().slice(0, MAX_QUOTE_CHARS);
    const place = { line: range.start.line + 1, quote };
    if (page.kind === "draft") return { ...place, version: page.version };
    return { ...place, file: { path: page.path, commit: await codeFiles.commitOf(uri) } };
  }

  async function send(thread: vscode.CommentThread, text: string): Promise<void> {
    const replyTo = threads.itemOf(thread);
    const anchor = replyTo === undefined ? await anchorOf(thread) : undefined;
    await link.call(collaborationMethods.comment, { id: runOf(thread), text, replyTo, anchor });
    // The thread that the user began makes way for the one that is drawn from the ledger.
    if (replyTo === undefined) thread.dispose();
  }

  async function decide(thread: vscode.CommentThread, text: string): Promise<void> {
    const item = threads.itemOf(thread) ?? "";
    await link.call(collaborationMethods.decide, { id: runOf(thread), item, text });
  }

  /** The editor empties the box whatever happens, so a failure offers the text back. */
  function keepingText(deliver: typeof send) {
    return ({ thread, text }: vscode.CommentReply) =>
      deliver(thread, text).catch((error: unknown) => void offerBack(thread, text, error));
  }

  async function offerBack(thread: vscode.CommentThread, text: string, error: unknown) {
    const anchor = await anchorOf(thread).catch(() => undefined);
    const place = anchor && "file" in anchor ? `In ${anchor.file.path}, line ${anchor.line}: ` : "";
    const quote = anchor ? `\n\n${anchor.quote.replace(/^/gm, "> ")}` : "";
    await offerFixes(error, {
      opening: "Not sent.",
      goal: place + text + quote,
      more: [{ title: "Copy My Text", act: () => vscode.env.clipboard.writeText(text) }],
    });
  }

  /** In the diff that holds its line or, if there is none, as a document of its own. */
  async function show(run: Detail, item: LedgerItem): Promise<unknown> {
    const { anchor } = item;
    if (anchor && !anchor.file) {
      return openVersionDiff(run, Math.min(anchor.version, run.draftVersion - 1), run.draftVersion);
    }
    const found = anchor && (await findChangedFile(run, anchor));
    if (found) return openFileDiff({ run, from: "base", to: found.side }, found.file);
    return vscode.window.showTextDocument(itemUri(run.id, item));
  }

  /** A file that the user commented on may be in an agent's worktree and not yet merged. */
  async function findChangedFile(run: Detail, anchor: NonNullable<LedgerItem["anchor"]>) {
    if (!run.code && !traitsOf(run).isReview) return undefined;
    const key = isOnBase(run, anchor) ? "oldPath" : "path";
    for (const side of new Set(["integration", ...worktreesOf(run)] as const)) {
      const { files } = await comparisons.between(run.id, "base", side);
      const file = files.find((each) => each[key] === anchor.file?.path && !each.binary);
      if (file) return { side, file };
    }
    return undefined;
  }

  return {
    async openItem({ id, item: itemId }: { id: string; item: string }) {
      const run = await details.of(id);
      const item = run.ledger.find((each) => each.id === itemId);
      if (!item) return;
      await show(run, item);
      await threads.reveal(itemId, id);
    },
    sendComment: keepingText(send),
    sendReply: keepingText(send),
    answerQuestion: keepingText(decide),
    decideItem: keepingText(decide),
    resolveComment: (thread: vscode.CommentThread) => decide(thread, "Resolved."),
    grantConsent: (thread: vscode.CommentThread) => decide(thread, "yes"),
    refuseConsent: (thread: vscode.CommentThread) => decide(thread, "no"),
  };
}
