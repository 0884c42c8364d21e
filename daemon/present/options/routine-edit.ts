import { invalidInput } from "../../protocol/errors";
import type { ParamsOf } from "../../protocol/method";
import type { Task } from "../../protocol/routine";
import type { routineMethods, ScheduleRequest } from "../../protocol/routine-api";
import { AGENT_TASK_OPTIONS, RUN_OPTIONS, SOURCE_OPTIONS } from "./table";

type Edit = Omit<ParamsOf<typeof routineMethods.edit>, "name">;
type Fields = Record<string, unknown>;

interface Given extends Pick<Edit, "missed" | "destination"> {
  schedule: ScheduleRequest;
  local?: boolean;
  unset?: string[];
}

/** Options name only what changes, and the method takes a whole task. */
export function editOf(task: Task, given: Given, changes: object): Edit {
  const { schedule, local, unset = [], ...rules } = given;
  const changed = Object.entries(changes).filter(([, value]) => value !== undefined);
  const edited = structuredClone<Fields>(task);
  for (const [field, value] of changed) edited[field] = merged(edited[field], value);
  forgetOldModel(task, edited, changes);
  if (task.kind === "collaboration") {
    for (const seat of ["initiator", "peer"] as const) {
      forgetOldModel(task[seat], edited[seat] as Fields, (changes as Fields)[seat] ?? {});
    }
  }
  for (const flag of unset) remove(edited, paramOf(task, flag));

  const edit = {
    ...rules,
    ...(local && { destination: null }),
    ...(Object.keys(schedule).length > 0 && { schedule }),
    ...(changed.length + unset.length > 0 && { task: edited as Task }),
  };
  if (Object.keys(edit).length > 0) return edit;
  throw invalidInput("What should change? Give a new schedule, prompt or option.");
}

/** One agent's model means nothing to another. */
function forgetOldModel(old: Fields, edited: Fields, changes: object): void {
  if (edited.agent === old.agent) return;
  for (const field of ["model", "effort"]) if (!(field in changes)) remove(edited, field);
}

function merged(old: unknown, value: unknown): unknown {
  if (typeof value !== "object" || Array.isArray(value)) return value;
  return { ...(old as object), ...value };
}

function paramOf({ kind }: Task, flag: string): string {
  const rows = kind === "agent" ? AGENT_TASK_OPTIONS : [...RUN_OPTIONS, ...SOURCE_OPTIONS];
  const row = rows.find((each) => each.flag === flag);
  if (!row) throw invalidInput(`This routine's task has no option --${flag} to unset.`);
  return row.param;
}

function remove(task: Fields, param: string): void {
  const [field = "", part] = param.split(".");
  Reflect.deleteProperty(part === undefined ? task : (task[field] as Fields), part ?? field);
}
