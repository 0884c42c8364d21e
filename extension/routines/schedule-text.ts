import parseDuration from "parse-duration";
import type { ScheduleRequest } from "../../daemon/protocol/routine-api";

const INTERVAL = /^(?:every\s+)?((?:\d+(?:\.\d+)?\s*[a-z]+\s*)+)$/i;

/** Tells an interval, a date and a cron pattern apart. The daemon checks whichever it is. */
export function readSchedule(typed: string, timeZone: string): ScheduleRequest {
  const text = typed.trim();
  const interval = INTERVAL.exec(text)?.[1];
  const everyMs = interval === undefined ? null : parseDuration(interval);
  if (everyMs !== null) return { everyMs: Math.round(everyMs), timeZone };
  return /^\d{4}-/.test(text) ? { at: text, timeZone } : { cron: text, timeZone };
}
