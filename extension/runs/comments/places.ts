// Which ledger items belong on which lines of an open document.
import * as vscode from "vscode";
import { codingMethods } from "../../../daemon/protocol/coding-api";
import type { Detail, LedgerItem } from "../../../daemon/protocol/collaboration";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import type { Caller } from "../../daemon/link";
import { addressOf } from "../../ui/text-documents";
import { CODE_SCHEME, codeAddressOf } from "../coding/files";
import { DRAFT_SCHEME } from "../documents";
import { deletes } from "../findings/cited-file";
import { ITEM_SCHEME } from "./item-documents";
import { locate, type Location } from "./locate";

type Anchor = NonNullable<LedgerItem["anchor"]>;

export type Page = { id: string } & (
  | { kind: "draft"; version: number }
  | { kind: "code"; path: string; isBase: boolean }
  | { kind: "item"; item: string }
);

export interface PlacedItem extends Location {
  item: LedgerItem;
}

/** A thread shows in one half of a diff only: the newer, unless it is about the base itself. */
export function pageOf(uri: vscode.Uri): Page | undefined {
  const { id = "", item = "", version, as } = addressOf(uri);
  if (uri.scheme === ITEM_SCHEME) return { id, kind: "item", item };
  if (uri.scheme === DRAFT_SCHEME && version !== undefined && as !== "before") {
    return { id, kind: "draft", version: Number(version) };
  }
  if (uri.scheme !== CODE_SCHEME) return undefined;
  const { side, path } = codeAddressOf(uri);
  const isBase = side === "base";
  return as === (isBase ? "before" : "after") ? { id, kind: "code", path, isBase } : undefined;
}

/** A finding on a deleted file is about lines that only the base has. */
export function isOnBase(run: Detail, { file }: Anchor): boolean {
  const { code, snapshot } = run;
  if (snapshot && file && deletes(run, file.path)) return true;
  return file?.commit === (code ?? snapshot)?.base;
}

function isOn(page: Page, anchor: Anchor, run: Detail): boolean {
  const { version, file } = anchor;
  if (page.kind === "draft") return !file && version <= page.version;
  if (page.kind === "item" || file?.path !== page.path) return false;
  return page.isBase === isOnBase(run, anchor);
}

/** Finds the items of a document. It remembers the texts that they were first written about. */
export class Placer {
  private readonly originals = new Map<string, string>();

  constructor(
    private readonly daemon: Caller,
    private readonly document: vscode.TextDocument,
    readonly page: Page,
  ) {}

  async place(run: Detail): Promise<PlacedItem[]> {
    const { page, document } = this;
    if (page.kind === "item") {
      return run.ledger
        .filter(({ id }) => id === page.item)
        .map((item) => {
          // A consent's first line is its question. All that it covers follows.
          const line = item.raisedBy === "bridge" ? 1 : document.lineCount;
          return { item, line, lastLine: line, outdated: false };
        });
    }
    const placed: PlacedItem[] = [];
    for (const item of run.ledger) {
      if (!item.anchor || !isOn(page, item.anchor, run)) continue;
      const original = await this.originalOf(item.anchor);
      placed.push({ item, ...locate(item.anchor, original, document.getText()) });
    }
    return placed;
  }

  private async originalOf(anchor: Anchor): Promise<string> {
    const key = anchor.file?.commit ?? String(anchor.version);
    const text = this.originals.get(key) ?? (await this.read(anchor));
    this.originals.set(key, text);
    return text;
  }

  private async read({ version, file }: Anchor): Promise<string> {
    const { id } = this.page;
    if (!file) return (await this.daemon.call(collaborationMethods.draft, { id, version })).content;
    // A commit of unfinished work goes with its worktree. The quote then has to do.
    const found = await this.daemon
      .call(codingMethods.file, { id, ...file })
      .catch(() => undefined);
    return Buffer.from(found?.base64 ?? "", "base64").toString();
  }
}
