import type { RowSpec } from "./rows";

/** A row's menu commands are given its node, so a node also holds whatever the row stands for. */
export interface TreeNode {
  row: RowSpec;
  /** Called only while the row is unfolded. */
  load?: () => TreeNode[] | Promise<TreeNode[]>;
  /** For a row with a checkbox. */
  check?: (isChecked: boolean) => unknown;
}

interface Entry {
  /** The editor knows a row by its node, so a row keeps the same object as it changes. */
  readonly node: TreeNode;
  children?: Promise<Entry[]>;
  isFolded?: boolean;
}

/**
 * The rows that a tree has shown. It loads new ones ahead of the editor, and names only those that
 * differ: beneath a row that is being redrawn, the editor loses every click.
 */
export class TreeModel {
  private readonly entries = new Map<string, Entry>();
  private readonly top: Entry;
  private readonly waiting = new Map<Entry, TreeNode>();
  private lastUpdate = Promise.resolve();

  constructor(
    readonly root: TreeNode,
    private readonly redraw: (nodes: TreeNode[]) => void,
    private readonly failureRow: (parent: TreeNode, error: unknown) => TreeNode,
  ) {
    this.top = { node: root };
  }

  async childrenOf(node: TreeNode): Promise<TreeNode[]> {
    const entry = this.entryOf(node);
    if (!entry) return [];
    entry.isFolded = false;
    entry.children ??= this.load(entry).then((nodes) => nodes.map((child) => this.enter(child)));
    return (await entry.children).map((child) => child.node);
  }

  setFolded(node: TreeNode, isFolded: boolean): void {
    const entry = this.entryOf(node);
    if (entry) entry.isFolded = isFolded;
  }

  /** Takes a row's new state, and loads what is unfolded beneath it. A burst makes one update. */
  update(node: TreeNode): Promise<void> {
    const entry = this.entryOf(node);
    if (!entry) return this.lastUpdate;
    this.waiting.set(entry, node);
    this.lastUpdate = this.lastUpdate.then(async () => {
      const latest = this.waiting.get(entry);
      if (!latest) return;
      this.waiting.delete(entry);
      const changed = await this.reconcile(entry, latest);
      if (changed.length > 0) this.redraw(changed);
    });
    return this.lastUpdate;
  }

  private async reconcile(entry: Entry, next: TreeNode): Promise<TreeNode[]> {
    const rowChanged = looksOf(entry.node.row) !== looksOf(next.row);
    Object.assign(entry.node, next);
    if (!entry.children) return rowChanged ? [entry.node] : [];
    if (entry.isFolded) {
      entry.children = undefined;
      return [entry.node];
    }

    const before = await entry.children;
    const beforeById = new Map(before.map((child) => [child.node.row.id, child]));
    const after: Entry[] = [];
    const changed: TreeNode[] = [];
    for (const node of await this.load(entry)) {
      const known = beforeById.get(node.row.id);
      if (known) changed.push(...(await this.reconcile(known, node)));
      after.push(known ?? this.enter(node));
    }
    entry.children = Promise.resolve(after);
    const listChanged =
      after.length !== before.length || after.some((child, at) => child !== before[at]);
    return rowChanged || listChanged ? [entry.node] : changed;
  }

  private async load({ node }: Entry): Promise<TreeNode[]> {
    try {
      return (await node.load?.()) ?? [];
    } catch (error) {
      return [this.failureRow(node, error)];
    }
  }

  private enter(node: TreeNode): Entry {
    const entry = { node: Object.assign(this.entryOf(node)?.node ?? {}, node) };
    this.entries.set(node.row.id, entry);
    return entry;
  }

  private entryOf(node: TreeNode): Entry | undefined {
    return node === this.root ? this.top : this.entries.get(node.row.id);
  }
}

function looksOf({ onClick, ...row }: RowSpec): string {
  return JSON.stringify([row, onClick?.command]);
}
