import type * as vscode from "vscode";
import {
  destinationInWords,
  missedRuleInWords,
  outcomeInWords,
  promptOf,
  receiptInWords,
  routineStanding,
  slotInWords,
  taskInWords,
} from "../../daemon/present/routine-wording";
import { isOpen, isSuccess } from "../../daemon/present/states";
import { capitalized } from "../../daemon/present/wording";
import type { Receipt, Routine } from "../../daemon/protocol/routine";
import { routineMethods } from "../../daemon/protocol/routine-api";
import type { DaemonLink } from "../daemon/link";
import { receiptButton, troubleOf } from "../needs/needs";
import { icon, type RowSpec } from "../ui/rows";
import { joined } from "../ui/text";
import { moreNode, Tree, type TreeNode } from "../ui/tree";

const PAGE_SIZE = 10;
const MAX_RECEIPTS = 500;

export interface RoutineNode extends TreeNode {
  routine: Routine;
}

/** The Routines tree. */
export function showRoutines(link: DaemonLink): Tree {
  const limits = new Map<string, number>();

  async function receiptNodes(routine: Routine): Promise<TreeNode[]> {
    const { name } = routine;
    const limit = limits.get(name) ?? PAGE_SIZE;
    const { receipts, more } = await link.call(routineMethods.runs, { name, limit });
    const showMore = () => {
      limits.set(name, Math.min(limit * 2, MAX_RECEIPTS));
      tree.reload();
    };
    return [
      { row: scheduleRow(routine) },
      ...receipts.map((receipt) => ({ row: receiptRow(routine, receipt) })),
      ...(more && limit < MAX_RECEIPTS ? [moreNode(name, "runs", showMore)] : []),
    ];
  }

  async function roots(): Promise<RoutineNode[]> {
    const { routines } = await link.call(routineMethods.list, {});
    return routines.map((routine) => ({
      routine,
      row: routineRow(routine),
      load: () => receiptNodes(routine),
    }));
  }

  const tree = new Tree("routines", link, roots, ({ topic }) => topic === "routine");
  return tree;
}

function routineRow(routine: Routine): RowSpec {
  const { name, status, task, lastRun, destination } = routine;
  const standing = status === "held" ? "held until Start Daemon" : routineStanding(routine);
  const last = lastRun && `last run: ${outcomeInWords(lastRun.outcome, task)}`;
  return {
    id: name,
    lead: leadOf(routine),
    label: name,
    description: joined(standing !== status && standing, last),
    spoken: joined(standing, last),
    tooltip: [
      joined(standing, last),
      troubleOf(routine)?.reason,
      promptOf(task),
      taskInWords(task),
      destination && `Results go to ${destinationInWords(destination)}.`,
    ],
    icon: routineIcon(routine),
    contextValue: `routine.${status}`,
    children: "collapsed",
  };
}

/** Nothing while it is only waiting for its next slot. */
function leadOf(routine: Routine): string | undefined {
  const { status, lastRun } = routine;
  if (lastRun && isOpen(lastRun.outcome)) return capitalized(lastRun.outcome);
  if (status === "paused" || status === "held") return capitalized(status);
  if (lastRun?.outcome === "degraded") return "Degraded";
  return troubleOf(routine)?.word ?? (status === "active" ? undefined : capitalized(status));
}

function routineIcon({ status, lastRun, pausedBecause }: Routine): vscode.ThemeIcon {
  if (lastRun?.outcome === "running") return icon("loading~spin");
  if (pausedBecause !== null) return icon("error", "bad");
  if (status === "paused" || status === "held") return icon("debug-pause");
  const hasFailed = lastRun && !isOpen(lastRun.outcome) && !isSuccess(lastRun.outcome);
  return hasFailed ? icon("warning", "warning") : icon("calendar");
}

function scheduleRow(routine: Routine): RowSpec {
  return {
    id: `${routine.name}/schedule`,
    label: routine.scheduleInWords,
    description: routine.lastRun ? undefined : "no runs yet",
    tooltip: [routine.scheduleInWords, missedRuleInWords(routine)],
    icon: icon("clock"),
  };
}

function receiptRow({ name, schedule, task }: Routine, receipt: Receipt): RowSpec {
  const { id, slot, summary, delivery, outcome } = receipt;
  const label = slotInWords(slot, schedule.timeZone);
  const description = receiptInWords(receipt, schedule.timeZone, task);
  const isPlain = isSuccess(outcome) && delivery.state !== "failed";
  const trouble = isSuccess(outcome) ? "not delivered" : outcome.replace("_", " ");
  return {
    id: `${name}/${id}`,
    lead: isPlain ? undefined : capitalized(trouble),
    label,
    description,
    tooltip: [`${label}\n${description}`, summary, delivery.problem],
    icon: receiptIcon(receipt),
    onClick: receiptButton(receipt),
  };
}

function receiptIcon({ outcome, delivery }: Receipt): vscode.ThemeIcon {
  if (outcome === "running") return icon("loading~spin");
  if (isOpen(outcome))
    return outcome === "waiting" ? icon("question", "warning") : icon("debug-pause");
  if (outcome === "skipped") return icon("debug-step-over");
  return isSuccess(outcome) && delivery.state !== "failed"
    ? icon("pass", "good")
    : icon("warning", "warning");
}
