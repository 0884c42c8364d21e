import * as vscode from "vscode";
import type { Summary } from "../../daemon/protocol/collaboration";
import type { DaemonLink } from "../daemon/link";
import { needCount } from "../needs/needs";
import { needNodes } from "../needs/view";
import type { NeedsWatcher } from "../needs/watcher";
import { icon } from "../ui/rows";
import { moreNode, Tree, type TreeNode } from "../ui/tree";
import { workspacePaths } from "../ui/workspace";
import type { Comparisons } from "./coding/comparisons";
import { codeNodes, reviewedChangeNodes } from "./coding/rows";
import { changesRecord, type Details } from "./details";
import { filterNodes } from "./filter";
import { findingNodes } from "./findings/finding-rows";
import {
  evidenceNodes,
  gateNodes,
  ledgerNodes,
  questionNodes,
  toFixNodes,
  versionNodes,
} from "./record-rows";
import { headNodes, type RunNode, runRow } from "./rows";
import { type RunFilter, RunList, type Section } from "./run-list";

/** The Collaborations tree. */
export class CollaborationsView {
  readonly list: RunList;
  private readonly tree: Tree;
  private readonly disposables: { dispose(): unknown }[];

  constructor(
    private readonly link: DaemonLink,
    private readonly details: Details,
    private readonly comparisons: Comparisons,
    private readonly needs: NeedsWatcher,
  ) {
    this.list = new RunList(link, {
      listChanged: () => this.tree.reload(),
      runChanged: ({ id }) => this.update(id),
    });
    this.tree = new Tree("collaborations", link, () => this.roots());
    const reset = () => void this.list.reset(link.state === "connected", workspacePaths());
    this.disposables = [
      this.tree,
      details.onDidChange((id) => this.update(id)),
      comparisons.onDidChange((id) => this.update(id)),
      needs.onDidChange(() => {
        this.tree.setBadge(needs.current.length, needCount(needs.current));
        this.tree.reload();
      }),
      link.onDidChangeState(reset),
      vscode.workspace.onDidChangeWorkspaceFolders(reset),
      link.onEvent(({ topic, subject, payload }) => {
        if (topic === "collaboration" && changesRecord(payload)) void this.list.refresh(subject);
      }),
    ];
  }

  /** Shows a run that the user has just started: its row and its timeline. */
  async follow(run: Summary): Promise<void> {
    await vscode.commands.executeCommand("agentBridge.openTimeline", { run });
    if (!this.list.matches(run)) await this.filterBy({});
    await this.list.refresh(run.id);
    await this.tree.reveal(this.nodeOf(run));
  }

  filterBy(filter: RunFilter): Promise<void> {
    return this.list.reset(this.link.state === "connected", workspacePaths(), filter);
  }

  dispose(): void {
    vscode.Disposable.from(...this.disposables).dispose();
  }

  private update(id: string): void {
    const run = this.list.find(id);
    if (run) this.tree.update(this.nodeOf(run));
  }

  private async roots(): Promise<TreeNode[]> {
    await this.list.settled();
    const { problem } = this.list;
    const warning = {
      id: "problem",
      label: `This list may be out of date: ${problem ?? ""}`,
      icon: icon("warning", "warning"),
    };
    const elsewhere = {
      id: "elsewhere",
      label: "Started elsewhere",
      tooltip: ["From other folders, from chat and by routines."],
      icon: icon("folder-library"),
      children: "expanded" as const,
    };
    const runs = this.nodesIn("here");
    // Read as the row unfolds: until then, its runs have no rows that could be kept current.
    const load = () => this.nodesIn("elsewhere");
    if (load().length > 0) runs.push({ row: elsewhere, load });
    return [
      ...needNodes(this.needs.current),
      ...(problem ? [{ row: warning }] : []),
      ...filterNodes(this.list.filter, runs.length === 0),
      ...runs,
    ];
  }

  private nodesIn(section: Section): TreeNode[] {
    const runs = this.list.runsIn(section).map((run) => this.nodeOf(run));
    if (!this.list.hasOlder(section)) return runs;
    return [...runs, moreNode(section, "collaborations", () => this.list.loadOlder(section))];
  }

  private nodeOf(run: Summary): RunNode {
    return {
      run,
      row: runRow(run, this.list.repositoriesBeside(run)),
      load: () => this.childrenOf(run),
    };
  }

  private async childrenOf(run: Summary): Promise<TreeNode[]> {
    const detail = await this.details.of(run.id);
    const { code, snapshot } = detail;
    return [
      ...questionNodes(detail),
      ...headNodes(run),
      ...findingNodes(detail),
      ...toFixNodes(detail),
      ...gateNodes(detail),
      ...(code ? codeNodes(run, code, this.comparisons) : []),
      ...(snapshot?.base ? reviewedChangeNodes(run, snapshot.files, this.comparisons) : []),
      ...versionNodes(detail),
      ...ledgerNodes(detail),
      ...evidenceNodes(detail),
    ];
  }
}
