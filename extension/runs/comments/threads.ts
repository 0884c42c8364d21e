import * as vscode from "vscode";
import { messageOf } from "../../../daemon/host/errors";
import { isOver } from "../../../daemon/present/run";
import type { Caller } from "../../daemon/link";
import type { Log } from "../../ui/log";
import { isWritingComment } from "../coding/diffs";
import type { Details } from "../details";
import { pageOf, type PlacedItem, Placer } from "./places";
import { contentOf } from "./thread-content";

const { Collapsed, Expanded } = vscode.CommentThreadCollapsibleState;

interface Shown {
  placer: Placer;
  /** By the id of the item. */
  threads: Map<string, { thread: vscode.CommentThread; drawn: string }>;
}

/** Keeps the comment threads of the open documents in step with their runs' ledgers. */
export class ReviewThreads {
  private readonly controller = vscode.comments.createCommentController(
    "agentBridge",
    "Agent Bridge",
  );
  private readonly shown = new Map<vscode.TextDocument, Shown>();
  private readonly itemIds = new WeakMap<vscode.CommentThread, string>();
  private readonly listeners: vscode.Disposable[];
  private lastSync = Promise.resolve();

  constructor(
    private readonly daemon: Caller,
    private readonly details: Details,
    private readonly log: Log,
  ) {
    this.controller.options = {
      prompt: "Write to the agents…",
      placeHolder: "Write to the agents…",
    };
    this.controller.commentingRangeProvider = {
      provideCommentingRanges: (document) => this.commentableLines(document),
    };
    this.listeners = [
      vscode.workspace.onDidOpenTextDocument((document) => this.adopt(document)),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.sync(document)),
      vscode.workspace.onDidCloseTextDocument((document) => this.forget(document)),
      details.onDidChange((id) => {
        for (const [document, { placer }] of this.shown)
          if (placer.page.id === id) this.sync(document);
      }),
    ];
    for (const document of vscode.workspace.textDocuments) this.adopt(document);
  }

  /** Nothing for a thread that the user has only begun. */
  itemOf(thread: vscode.CommentThread): string | undefined {
    return this.itemIds.get(thread);
  }

  /** Unfolds an item's thread in an open document, and scrolls to it. */
  async reveal(item: string, id: string): Promise<void> {
    await this.lastSync;
    for (const editor of vscode.window.visibleTextEditors) {
      const shown = this.shown.get(editor.document);
      const thread = shown?.placer.page.id === id ? shown.threads.get(item)?.thread : undefined;
      if (!thread?.range) continue;
      thread.collapsibleState = Expanded;
      editor.revealRange(thread.range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    }
  }

  dispose(): void {
    vscode.Disposable.from(this.controller, ...this.listeners).dispose();
  }

  private async commentableLines(document: vscode.TextDocument): Promise<vscode.Range[]> {
    const page = pageOf(document.uri);
    if (!page || page.kind === "item" || isOver(await this.details.of(page.id))) return [];
    return [new vscode.Range(0, 0, document.lineCount - 1, 0)];
  }

  private adopt(document: vscode.TextDocument): void {
    const page = pageOf(document.uri);
    if (!page) return;
    this.shown.set(document, {
      placer: new Placer(this.daemon, document, page),
      threads: new Map(),
    });
    this.sync(document);
  }

  private forget(document: vscode.TextDocument): void {
    for (const { thread } of this.shown.get(document)?.threads.values() ?? []) thread.dispose();
    this.shown.delete(document);
  }

  /** One at a time, so that an older ledger never overwrites a newer. */
  private sync(document: vscode.TextDocument): void {
    const shown = this.shown.get(document);
    if (!shown) return;
    this.lastSync = this.lastSync
      .then(() => this.draw(document, shown))
      .catch((error: unknown) => this.log.warn(`Comments: ${messageOf(error)}`));
  }

  private async draw(document: vscode.TextDocument, shown: Shown): Promise<void> {
    const { placer, threads } = shown;
    const run = await this.details.of(placer.page.id);
    const items = await placer.place(run);
    if (this.shown.get(document) !== shown) return;

    for (const placed of items) {
      const { id, status } = placed.item;
      const content = { ...contentOf(run, placer.page, placed), range: rangeOf(document, placed) };
      const drawn = JSON.stringify(content);
      const before = threads.get(id);
      if (before?.drawn === drawn) continue;

      const thread =
        before?.thread ?? this.controller.createCommentThread(document.uri, content.range, []);
      // A run may end under a reply that is being written. Its box and its button then stay.
      const { canReply, contextValue } = thread;
      const keepsBox = before && canReply && !content.canReply && isWritingComment();
      Object.assign(thread, content, keepsBox && { canReply, contextValue });
      const isWanted = status === "open" || placer.page.kind === "item";
      if (!before) thread.collapsibleState = isWanted ? Expanded : Collapsed;
      this.itemIds.set(thread, id);
      threads.set(id, { thread, drawn });
    }
  }
}

/** It ends where its last line does, or the thread would split a wrapped line in two. */
function rangeOf(document: vscode.TextDocument, { line, lastLine }: PlacedItem): vscode.Range {
  const lineAt = (number: number) =>
    document.lineAt(Math.min(number, document.lineCount) - 1).range;
  return lineAt(line).union(lineAt(lastLine));
}
