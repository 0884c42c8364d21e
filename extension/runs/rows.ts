import type * as vscode from "vscode";
import { traitsOf } from "../../daemon/present/modes";
import { approvedSubject, describeRun, hasResult, resultFileOf } from "../../daemon/present/run";
import {
  capitalized,
  counted,
  dateAndTime,
  pairName,
  SCRIPTED_NOTICE,
  spending,
  standing,
  statusName,
  whoIsWorking,
} from "../../daemon/present/wording";
import type { Status, Summary } from "../../daemon/protocol/collaboration";
import { icon, type RowSpec } from "../ui/rows";
import { joined, timeOf } from "../ui/text";
import type { TreeNode } from "../ui/tree";
import { commandsFor } from "./next-steps";
import { repositoryName, runTitle } from "./title";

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

/** Among the runs of several repositories, its own is named before the title. */
export function runRow(run: Summary, repositories = new Set<string>()): RowSpec {
  const live = run.status === "running" || run.status === "waiting";
  const flags = [
    hasResult(run) && "hasResult",
    traitsOf(run).changesCode && "coding",
    // The manifest offers a command where its name is among these.
    ...commandsFor(run),
  ];
  const repository = run.repository && repositoryName(run.repository, repositories);
  const leadsWithRepository = repositories.size > 1;
  // Goals repeat: every plain review has the same one.
  const started = timeOf(run.createdAt, Date.now());
  return {
    id: run.id,
    lead: joined(statusWord(run), leadsWithRepository && repository),
    label: runTitle(run),
    description: joined(!leadsWithRepository && repository, started),
    spoken: joined(statusName(run), repository, started),
    tooltip: [
      run.goal,
      run.scripted ? SCRIPTED_NOTICE : null,
      joined(statusName(run), pairName(run), run.repository),
      run.cause?.message,
      `${run.id}, started ${dateAndTime(run.createdAt)}\n${run.dir}`,
    ],
    icon: STATUS_ICONS[run.status],
    contextValue: ["run", run.status, ...flags].filter(Boolean).join("."),
    children: live ? "expanded" : "collapsed",
  };
}

function statusWord({ status, resumeAt }: Summary): string {
  if (status === "completed") return "Done";
  // It goes on by itself, which "Paused" would hide.
  return status === "paused" && resumeAt !== null ? "Held" : capitalized(status);
}

/** Where the run stands, and its result. */
export function headNodes(run: Summary): TreeNode[] {
  const rows = [standingRow(run)];
  // A question has a row of its own.
  if (run.cause && run.status !== "waiting") rows.push(causeRow(run));
  if (resultFileOf(run)) rows.push(resultRow(run));
  const { notes: labels, caveats, tested } = describeRun(run);
  const iconOf = (label: string) =>
    caveats.includes(label)
      ? icon("warning", "warning")
      : icon(label === tested ? "beaker" : "info");
  const notes = labels.map((label, index) => ({
    id: `${run.id}/note/${index}`,
    label,
    tooltip: [label],
    icon: iconOf(label),
  }));
  return [...rows, ...notes].map((row) => ({ row }));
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
  return {
    id: `${run.id}/result`,
    label: resultFileOf(run) ?? "",
    description: approved ? `both approved ${approvedSubject(run)}` : "not approved",
    icon: approved ? icon("verified", "good") : icon("unverified", "warning"),
    onClick: { command: "agentBridge.openResult", argument: { run } },
  };
}
