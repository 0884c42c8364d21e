import type * as vscode from "vscode";
import type { Status, Summary } from "../../daemon/protocol/collaboration";
import {
  counted,
  dateAndTime,
  pairName,
  SCRIPTED_NOTICE,
  spending,
  standing,
  statusName,
  whoIsWorking,
} from "../../daemon/protocol/wording";
import { icon, type RowSpec } from "../rows";
import { capitalized } from "../text";
import type { TreeNode } from "../tree";

export interface RunNode extends TreeNode {
  run: Summary;
}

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

export function runRow(run: Summary): RowSpec {
  const live = run.status === "running" || run.status === "waiting";
  const flags = [
    hasResult(run) && "hasResult",
    run.mode === "collaborative_coding" && "coding",
    run.mode === "review" && "review",
  ];
  return {
    id: run.id,
    label: runTitle(run),
    // Goals repeat: every plain review has the same one.
    description: live ? statusName(run) : `${statusName(run)} · ${dateAndTime(run.createdAt)}`,
    tooltip: [
      run.goal,
      run.scripted ? SCRIPTED_NOTICE : null,
      pairName(run),
      run.cause?.message,
      `${run.id}, started ${dateAndTime(run.createdAt)}\n${run.dir}`,
    ],
    icon: STATUS_ICONS[run.status],
    contextValue: ["run", run.status, ...flags].filter(Boolean).join("."),
    children: live ? "expanded" : "collapsed",
  };
}

/** Where the run stands, and its result. */
export function headNodes(run: Summary): TreeNode[] {
  const rows = [standingRow(run)];
  // A question has a row of its own.
  if (run.cause && run.status !== "waiting") rows.push(causeRow(run));
  if (run.status === "completed" || run.status === "degraded") rows.push(resultRow(run));
  return rows.map((row) => ({ row }));
}

function standingRow(run: Summary): RowSpec {
  const who = whoIsWorking(run) ?? pairName(run);
  return {
    id: `${run.id}/standing`,
    label: `${run.phase === "done" ? "Timeline" : capitalized(run.phase)}: ${who}`,
    description: `${run.spent.turns} of ${counted(run.budget.turns, "turn")}`,
    tooltip: [`${pairName(run)}: ${standing(run)}`, `Spent ${spending(run)}`],
    icon: icon("comment-discussion"),
    onClick: { command: "agentBridge.openTimeline", argument: { run } },
  };
}

function causeRow(run: Summary): RowSpec {
  const resumes = run.resumeAt === null ? null : `Goes on at ${dateAndTime(run.resumeAt)}.`;
  return {
    id: `${run.id}/cause`,
    label: run.cause?.message ?? "",
    tooltip: [run.cause?.message, resumes],
    icon: icon("info", "warning"),
  };
}

function resultRow(run: Summary): RowSpec {
  const approved = run.status === "completed";
  const subject = run.mode === "review" ? "the list, not the code" : `v${run.draftVersion}`;
  return {
    id: `${run.id}/result`,
    label: approved ? "final.md" : "best-effort.md",
    description: approved ? `both approved ${subject}` : "not approved",
    icon: approved ? icon("verified", "good") : icon("unverified", "warning"),
    onClick: { command: "agentBridge.openResult", argument: { run } },
  };
}
