import * as vscode from "vscode";
import type { Summary } from "../../daemon/protocol/collaboration";
import type { Comparisons } from "../coding/comparisons";
import { codeNodes } from "../coding/rows";
import type { DaemonLink } from "../daemon-link";
import { icon } from "../rows";
import { Tree, type TreeNode } from "../tree";
import { changesRecord, type Details } from "./details";
import { headNodes, type RunNode, runRow, versionNodes } from "./rows";
import { RunList } from "./run-list";

/** The Collaborations tree. */
export class CollaborationsView {
  readonly list: RunList;
  private readonly tree: Tree;
  private readonly disposables: { dispose(): unknown }[];

  constructor(
    link: DaemonLink,
    private readonly details: Details,
    private readonly comparisons: Comparisons,
  ) {
    this.list = new RunList(link, {
      listChanged: () => this.tree.reload(),
      runChanged: (run) => this.tree.update(this.nodeOf(run)),
    });
    this.tree = new Tree("collaborations", link, () => this.roots());
    const redrawRun = (id: string) => {
      const run = this.list.runs.find((each) => each.id === id);
      if (run) this.tree.update(this.nodeOf(run));
    };
    this.disposables = [
      this.tree,
      details.onDidChange(redrawRun),
      comparisons.onDidChange(redrawRun),
      link.onDidChangeState((state) => void this.list.reset(state === "connected")),
      link.onEvent(({ topic, subject, payload }) => {
        if (topic === "collaboration" && changesRecord(payload)) void this.list.refresh(subject);
      }),
    ];
  }

  async reveal(run: Summary): Promise<void> {
    await this.list.refresh(run.id);
    await this.tree.reveal(this.nodeOf(this.list.runs.find(({ id }) => id === run.id) ?? run));
  }

  dispose(): void {
    vscode.Disposable.from(...this.disposables).dispose();
  }

  private async roots(): Promise<TreeNode[]> {
    await this.list.settled();
    const { problem } = this.list;
    const warning = {
      id: "problem",
      label: `This list may be out of date: ${problem ?? ""}`,
      icon: icon("warning", "warning"),
    };
    const older = {
      id: "older",
      label: "Show older collaborations",
      icon: icon("ellipsis"),
      onClick: { command: "agentBridge.showOlder" },
    };
    const runs = this.list.runs.map((run) => this.nodeOf(run));
    return [
      ...(problem ? [{ row: warning }] : []),
      ...runs,
      ...(this.list.hasOlder ? [{ row: older }] : []),
    ];
  }

  private nodeOf(run: Summary): RunNode {
    return { run, row: runRow(run), load: () => this.childrenOf(run) };
  }

  private async childrenOf(run: Summary): Promise<TreeNode[]> {
    const { code, versions } = await this.details.of(run.id);
    return [
      ...headNodes(run),
      ...(code ? codeNodes(run, code, this.comparisons) : []),
      ...versionNodes(run, versions),
    ];
  }
}
