import * as vscode from "vscode";
import { messageOf } from "../../daemon/host/errors";
import { BridgeError } from "../../daemon/protocol/errors";
import type { BridgeEvent } from "../../daemon/protocol/events";
import type { DaemonLink } from "../daemon/link";
import { setContext } from "./commands";
import { icon, row, type RowSpec } from "./rows";
import { TreeModel, type TreeNode } from "./tree-model";

export type { TreeNode };

/** A row that holds others, or nothing if there are none. */
export function group(spec: RowSpec, members: TreeNode[]): TreeNode[] {
  if (members.length === 0) return [];
  return [{ row: { children: "collapsed", ...spec }, load: () => members }];
}

/** The last row of a paged list. */
export function moreNode(listId: string, things: string, showMore: () => unknown): TreeNode {
  const onClick = { command: "agentBridge.showOlder", argument: showMore };
  return {
    row: { id: `${listId}/older`, label: `Show older ${things}`, icon: icon("ellipsis"), onClick },
  };
}

/** For a command that needs its row. The editor gives it none if that row is just being redrawn. */
export function onRow<Node>(act: (node: Node) => unknown): (node?: Node) => unknown {
  return (node) => {
    if (node) return act(node);
    throw new BridgeError("conflict", "That row changed as you clicked it. Try again.");
  };
}

/** One of the sidebar's views. It is empty while there is no daemon, and its welcome says why. */
export class Tree implements vscode.TreeDataProvider<TreeNode> {
  private readonly changed = new vscode.EventEmitter<TreeNode[] | undefined>();
  readonly onDidChangeTreeData = this.changed.event;

  private readonly view: vscode.TreeView<TreeNode>;
  private readonly listeners: vscode.Disposable[];
  /** Made when the editor first asks for rows. */
  private model: TreeModel | undefined;

  constructor(
    private readonly name: string,
    private readonly link: DaemonLink,
    private readonly loadRoots: NonNullable<TreeNode["load"]>,
    isOutdatedBy?: (event: BridgeEvent) => boolean,
  ) {
    this.view = vscode.window.createTreeView(`agentBridge.${name}`, {
      treeDataProvider: this,
      manageCheckboxStateManually: true,
    });
    this.listeners = [
      this.view.onDidCollapseElement(({ element }) => this.model?.setFolded(element, true)),
      this.view.onDidExpandElement(({ element }) => this.model?.setFolded(element, false)),
      this.view.onDidChangeCheckboxState(({ items }) => {
        for (const [node, state] of items) {
          node.check?.(state === vscode.TreeItemCheckboxState.Checked);
        }
      }),
      link.onEvent((event) => isOutdatedBy?.(event) && this.reload()),
      link.onDidChangeState(() => {
        setContext(`${name}Loaded`, false);
        this.forget();
      }),
    ];
  }

  /** Also shown on the activity bar, unless it is 0. */
  setBadge(value: number, tooltip: string): void {
    this.view.badge = { value, tooltip };
  }

  reload(): void {
    if (this.model) this.update(this.model.root);
  }

  /** Takes a row's new state, if that row has been shown. A hidden view reads nothing. */
  update(node: TreeNode): void {
    if (this.view.visible) void this.model?.update(node);
    else if (this.model) this.forget();
  }

  /** Selects and unfolds a row of the top level. */
  async reveal(node: TreeNode): Promise<void> {
    await this.model?.update(this.model.root);
    await this.view.reveal(node, { expand: true });
  }

  getTreeItem(node: TreeNode): vscode.TreeItem {
    return row(node.row);
  }

  getParent(): undefined {
    return undefined;
  }

  async getChildren(parent?: TreeNode): Promise<TreeNode[]> {
    if (this.link.state !== "connected") return [];
    this.model ??= this.newModel();
    const children = await this.model.childrenOf(parent ?? this.model.root);
    if (!parent) setContext(`${this.name}Loaded`, true);
    return children;
  }

  dispose(): void {
    vscode.Disposable.from(this.view, this.changed, ...this.listeners).dispose();
  }

  private newModel(): TreeModel {
    const root = { row: { id: "", label: "", icon: icon("blank") }, load: this.loadRoots };
    const redraw = (nodes: TreeNode[]) =>
      this.changed.fire(nodes.includes(root) ? undefined : nodes);
    return new TreeModel(root, redraw, (parent, error) => ({
      row: { id: `${parent.row.id}/failure`, label: messageOf(error), icon: icon("error", "bad") },
    }));
  }

  private forget(): void {
    this.model = undefined;
    this.changed.fire(undefined);
  }
}
