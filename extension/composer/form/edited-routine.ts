// Shows a stored routine in the form, and keeps what the form has no field for.
import { relative } from "node:path";
import { duration } from "../../../daemon/present/wording";
import type { Routine, Task } from "../../../daemon/protocol/routine";
import type { Unsent } from "../drafts";
import type { Values } from "./form";
import { kindOf, ONE_AGENT } from "./kinds";
import { depthKey, seatKey } from "./pair";
import { folderKey } from "./place";
import { commandKey } from "./project-commands";
import { scopeValues } from "./review-scope";
import type { RoutineRequest } from "./routine";

type Given = Record<string, string | number | boolean | null | undefined>;
type PairTask = Extract<Task, { kind: "collaboration" }>;

export function folderOf(task: Task): string | undefined {
  return task.kind === "agent" ? task.cwd : task.repository;
}

/** `root` is that of the repository around its folder. */
export function draftOf(routine: Routine, kindKey: string, root: string | undefined): Unsent {
  const { task, missed, destination } = routine;
  const place = root && {
    repository: root,
    [folderKey(root)]: relative(root, folderOf(task) ?? ""),
  };
  const common = { ...place, missed, destination, web: task.web };
  if (task.kind === "collaboration") {
    return {
      text: task.goal ?? "",
      values: asValues({ ...common, [kindKey]: kindOf(task).value, ...pairValues(task) }),
      attachments: task.sources.map((path) => ({ id: path, path })),
    };
  }
  const { prompt, agent, model, ref, access, quiet } = task;
  const own = { agent, [seatKey("model", "agent", agent)]: model, ref, access, quiet };
  const values = asValues({ ...common, [kindKey]: ONE_AGENT.value, ...own });
  return { text: prompt, values, attachments: [] };
}

function pairValues(task: PairTask): Given {
  const { repository, budget } = task;
  const seats = (["initiator", "peer"] as const).map((seat) => {
    const { agent, model, effort } = task[seat];
    return {
      [seat]: agent,
      [seatKey("model", seat, agent)]: model,
      [seatKey("effort", seat, agent)]: effort,
    };
  });
  return {
    ...seats[0],
    ...seats[1],
    ...scopeValues(task),
    base: task.base,
    [depthKey(kindOf(task))]: task.depth,
    [commandKey("testCommand", repository)]: task.testCommand,
    [commandKey("setupCommand", repository)]: task.setupCommand,
    "budget/turns": budget.turns,
    "budget/rounds": budget.rounds,
    "budget/tokens": budget.tokens,
    "budget/timeMs": budget.timeMs && exactDuration(budget.timeMs),
  };
}

function exactDuration(ms: number): string {
  return ms % 60_000 === 0 && ms < 24 * 3_600_000 ? duration(ms) : `${ms / 1000}s`;
}

function asValues(given: Given): Values {
  const entries = Object.entries(given).flatMap(([key, value]) => {
    if (value === undefined || value === null) return [];
    if (typeof value === "boolean") return [[key, value ? "yes" : "no"]];
    return [[key, String(value)]];
  });
  return Object.fromEntries(entries) as Values;
}

/** What was set elsewhere, such as a time limit or a check, stays unless the kind has changed. */
export function withUnshown(task: RoutineRequest["task"], stored: Task): RoutineRequest["task"] {
  if (task.kind === "agent")
    return stored.kind === "agent" ? { ...task, timeoutMs: stored.timeoutMs } : task;
  if (stored.kind === "agent" || kindOf(task) !== kindOf(stored)) return task;
  const { requireEvidence, setupCommand, buildCommand, checks, workspace } = stored;
  const budget = { retries: stored.budget.retries, ...task.budget };
  return { setupCommand, ...task, requireEvidence, buildCommand, checks, workspace, budget };
}
