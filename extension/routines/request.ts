// Makes the request for a new routine from the user's answers.
import parseDuration from "parse-duration";
import type { Depth } from "../../daemon/protocol/collaboration";
import type { ParamsOf } from "../../daemon/protocol/method";
import type { routineMethods, ScheduleRequest } from "../../daemon/protocol/routine-api";

export type TaskRequest = ParamsOf<typeof routineMethods.add>["task"];

type Worker =
  { agent: string } | { seats: Record<"initiator" | "peer", { agent: string }>; depth?: Depth };

/** What a routine reads: a folder as it is, a ref of its repository, or neither. */
export interface Place {
  folder?: string;
  ref?: string;
}

export function taskOf(
  prompt: string,
  worker: Worker,
  { folder, ref }: Place,
  workspace: string | undefined,
): TaskRequest {
  if ("agent" in worker) return { kind: "agent", agent: worker.agent, prompt, cwd: folder, ref };
  return {
    kind: "collaboration",
    goal: prompt,
    ...worker.seats,
    depth: worker.depth,
    workspace,
    repository: folder,
    base: ref,
  };
}

const INTERVAL = /^(?:every\s+)?((?:\d+(?:\.\d+)?\s*[a-z]+\s*)+)$/i;

/** Tells an interval, a date and a cron pattern apart. The daemon checks whichever it is. */
export function readSchedule(typed: string, timeZone: string): ScheduleRequest {
  const text = typed.trim();
  const interval = INTERVAL.exec(text)?.[1];
  const everyMs = interval === undefined ? null : parseDuration(interval);
  if (everyMs !== null) return { everyMs: Math.round(everyMs), timeZone };
  return /^\d{4}-/.test(text) ? { at: text, timeZone } : { cron: text, timeZone };
}
