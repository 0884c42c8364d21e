import type * as vscode from "vscode";
import type { Status, Summary, VersionInfo } from "../../daemon/protocol/collaboration";
import {
  actorName,
  counted,
  dateAndTime,
  pairName,
  SCRIPTED_NOTICE,
  spending,
  standing,
  statusName,
  whoIsWorking,
} from "../../daemon/protocol/wording";
import { icon, row } from "../rows";

/** A run's node lives as long as its row, because the editor refreshes a row by its node. */
export interface RunNode {
  kind: "run";
  run: Summary;
}

export interface VersionNode {
  kind: "version";
  run: Summary;
  version: VersionInfo;
}

export type CollaborationNode =
  | RunNode
  | VersionNode
  | { kind: "standing" | "cause" | "result"; run: Summary }
  | { kind: "older" };

const STATUS_ICONS: Record<Status, vscode.ThemeIcon> = {
  running: icon("loading~spin"),
  waiting: icon("question", "warning"),
  paused: icon("debug-pause"),
  completed: icon("pass-filled", "good"),
  degraded: icon("warning", "warning"),
  cancelled: icon("circle-slash"),
};

export function hasResult(run: Summary): boolean {
  return run.draftVersion > 0 || run.status === "degraded";
}

/** "Scripted" comes first, since a narrow sidebar cuts off the end of a row. */
export function runTitle(run: Summary): string {
  return run.scripted && !run.goal.startsWith("Scripted ") ? `Scripted: ${run.goal}` : run.goal;
}

export function rowOf(node: CollaborationNode): vscode.TreeItem {
  switch (node.kind) {
    case "run":
      return runRow(node.run);
    case "standing":
      return standingRow(node.run);
    case "cause":
      return causeRow(node.run);
    case "result":
      return resultRow(node.run);
    case "version":
      return versionRow(node);
    case "older":
      return row({
        id: "older",
        label: "Show older collaborations",
        icon: icon("ellipsis"),
        onClick: { command: "agentBridge.showOlder" },
      });
  }
}

function runRow(run: Summary): vscode.TreeItem {
  const live = run.status === "running" || run.status === "waiting";
  return row({
    id: run.id,
    label: runTitle(run),
    description: statusName(run),
    tooltip: [
      run.goal,
      run.scripted ? SCRIPTED_NOTICE : null,
      `${pairName(run)}: ${standing(run)}`,
      run.cause?.message,
      `${run.id}, started ${dateAndTime(run.createdAt)}\n${run.dir}`,
    ],
    icon: STATUS_ICONS[run.status],
    contextValue: `run.${run.status}${hasResult(run) ? ".hasResult" : ""}`,
    children: live ? "expanded" : "collapsed",
  });
}

function standingRow(run: Summary): vscode.TreeItem {
  const who = whoIsWorking(run) ?? pairName(run);
  return row({
    id: `${run.id}/standing`,
    label: run.phase === "done" ? who : `${run.phase}: ${who}`,
    description: `${run.spent.turns} of ${counted(run.budget.turns, "turn")}`,
    tooltip: [`${pairName(run)}: ${standing(run)}`, `Spent ${spending(run)}`],
    icon: icon("organization"),
  });
}

function causeRow(run: Summary): vscode.TreeItem {
  const resumes = run.resumeAt === null ? null : `Goes on at ${dateAndTime(run.resumeAt)}.`;
  return row({
    id: `${run.id}/cause`,
    label: run.cause?.message ?? "",
    tooltip: [run.cause?.message, resumes],
    icon: icon("info", "warning"),
  });
}

function resultRow(run: Summary): vscode.TreeItem {
  const approved = run.status === "completed";
  return row({
    id: `${run.id}/result`,
    label: approved ? "final.md" : "best-effort.md",
    description: approved ? `both approved v${run.draftVersion}` : "not approved",
    icon: approved ? icon("verified", "good") : icon("unverified", "warning"),
    onClick: { command: "agentBridge.openResult", argument: { kind: "run", run } },
  });
}

function versionRow(node: VersionNode): vscode.TreeItem {
  const { version, author, reason, createdAt, sha256 } = node.version;
  const name = actorName(node.run, author);
  return row({
    id: `${node.run.id}/v${version}`,
    label: `v${version}`,
    description: `${name}: ${reason}`,
    tooltip: [reason, `${name}, ${dateAndTime(createdAt)}\nSHA-256 ${sha256}`],
    icon: icon("diff"),
    onClick: { command: "agentBridge.openVersion", argument: node },
  });
}
