import * as vscode from "vscode";
import type { Summary } from "../../daemon/protocol/collaboration";
import { collaborationMethods } from "../../daemon/protocol/collaboration-api";
import { messageOf } from "../../daemon/protocol/errors";
import { setContext } from "../commands";
import type { DaemonLink } from "../daemon-link";
import { notice } from "../text";
import { type CollaborationNode, rowOf, type RunNode } from "./rows";
import { RunList } from "./run-list";

/** The Collaborations tree. */
export class CollaborationsView implements vscode.TreeDataProvider<CollaborationNode> {
  private readonly changed = new vscode.EventEmitter<CollaborationNode | undefined>();
  readonly onDidChangeTreeData = this.changed.event;

  readonly list: RunList;
  private nodes = new Map<string, RunNode>();
  private readonly view: vscode.TreeView<CollaborationNode>;
  private readonly disposables: { dispose(): unknown }[];

  constructor(private readonly link: DaemonLink) {
    this.list = new RunList(link, {
      listChanged: () => this.redrawList(),
      runChanged: (run) => this.changed.fire(this.nodeOf(run)),
    });
    this.view = vscode.window.createTreeView("agentBridge.collaborations", {
      treeDataProvider: this,
    });
    this.disposables = [
      this.view,
      this.changed,
      link.onDidChangeState(() => this.reportFailure(this.reload())),
      link.onEvent(({ topic, subject, payload }) => {
        if (topic !== "collaboration" || payload.type === "stream") return;
        this.reportFailure(this.list.refresh(subject));
      }),
    ];
  }

  getTreeItem(node: CollaborationNode): vscode.TreeItem {
    return rowOf(node);
  }

  async getChildren(node?: CollaborationNode): Promise<CollaborationNode[]> {
    if (!node) {
      const runs = [...this.nodes.values()];
      return this.list.hasOlder ? [...runs, { kind: "older" }] : runs;
    }
    return node.kind === "run" ? this.childrenOf(node.run) : [];
  }

  getParent(node: CollaborationNode): CollaborationNode | undefined {
    return node.kind === "run" || node.kind === "older" ? undefined : this.nodes.get(node.run.id);
  }

  async reveal(id: string): Promise<void> {
    await this.list.refresh(id);
    const node = this.nodes.get(id);
    if (node) await this.view.reveal(node, { expand: true });
  }

  dispose(): void {
    vscode.Disposable.from(...this.disposables).dispose();
  }

  private async childrenOf(run: Summary): Promise<CollaborationNode[]> {
    const children: CollaborationNode[] = [{ kind: "standing", run }];
    if (run.cause) children.push({ kind: "cause", run });
    if (run.status === "completed" || run.status === "degraded") {
      children.push({ kind: "result", run });
    }
    if (run.draftVersion === 0) return children;
    try {
      const { versions } = await this.link.call(collaborationMethods.get, { id: run.id });
      const newestFirst = versions.toSorted((a, b) => b.version - a.version);
      children.push(...newestFirst.map((version) => ({ kind: "version" as const, run, version })));
    } catch (error) {
      this.showFailure(error);
    }
    return children;
  }

  private async reload(): Promise<void> {
    const connected = this.link.state === "connected";
    this.view.message = undefined;
    setContext("collaborationsLoaded", false);
    await this.list.reset(connected);
    setContext("collaborationsLoaded", connected);
  }

  private redrawList(): void {
    this.nodes = new Map(this.list.runs.map((run) => [run.id, this.nodeOf(run)]));
    this.changed.fire(undefined);
  }

  private nodeOf(run: Summary): RunNode {
    return Object.assign(this.nodes.get(run.id) ?? { kind: "run" as const }, { run });
  }

  private reportFailure(read: Promise<void>): void {
    read.catch((error: unknown) => this.showFailure(error));
  }

  /** A lost connection needs no message: the welcome content says so. */
  private showFailure(error: unknown): void {
    if (this.link.state !== "connected") return;
    this.view.message = notice(`This list may be out of date: ${messageOf(error)}`);
  }
}
