import { Cron } from "croner";
import cronstrue from "cronstrue";
import prettyMs from "pretty-ms";
import type { Schedule } from "../protocol/routine";
import { slotInWords } from "../present/routine-wording";
import { DAY_MS, wallTime } from "./schedule/zone";

/** A cron slot takes about a millisecond to find, and a year off may have missed half a million. */
const MAX_COUNTED_SLOTS = 100;

export interface Span {
  first: number;
  last: number;
  /** Null if there are too many to count. */
  count: number | null;
}

/** The first slot later than `time`, or null if none is left. */
export function slotAfter(schedule: Schedule, time: number): number | null {
  switch (schedule.kind) {
    case "once":
      return schedule.at > time ? schedule.at : null;
    case "every": {
      const passed = Math.max(0, Math.floor((time - schedule.from) / schedule.everyMs));
      return schedule.from + (passed + 1) * schedule.everyMs;
    }
    case "cron": {
      const cron = new Cron(schedule.pattern, { timezone: schedule.timeZone });
      const after = (from: number) => cron.nextRun(new Date(from))?.getTime() ?? null;
      let slot = after(time);
      for (let days; slot !== null && (days = daysToWait(schedule, slot)) > 0;) {
        // Short of that day, however the clocks change on the way.
        slot = after(slot + Math.max(0, days - 2) * DAY_MS);
      }
      return slot;
    }
  }
}

/** From the day of `slot` to the next day that the schedule does not step over. */
function daysToWait({ stride, timeZone }: Extract<Schedule, { kind: "cron" }>, slot: number) {
  if (!stride) return 0;
  const dayOf = (time: number) => Math.floor(wallTime(time, timeZone) / DAY_MS);
  const passed = (dayOf(slot) - dayOf(stride.from)) % stride.days;
  return (stride.days - passed) % stride.days;
}

/** The slot `first` and those that follow it. */
export function slotsFrom(schedule: Schedule, first: number | null, count: number): number[] {
  if (first === null) return [];
  if (count === 1) return [first];
  return [first, ...slotsFrom(schedule, slotAfter(schedule, first), count - 1)];
}

/** The last slot from `first`, which is one, up to and including `until`. */
export function lastSlot(schedule: Schedule, first: number, until: number): number {
  let last = first;
  let noneAfter = until;
  // Bisects, so that a long absence costs no more than a short one.
  for (let probe = first; last < noneAfter; probe = Math.floor((last + noneAfter) / 2)) {
    const next = slotAfter(schedule, probe);
    if (next !== null && next <= until) last = next;
    else noneAfter = probe;
  }
  return last;
}

export function spanOf(schedule: Schedule, first: number, until: number): Span {
  const last = lastSlot(schedule, first, until);
  if (schedule.kind === "every") {
    return { first, last, count: (last - first) / schedule.everyMs + 1 };
  }
  let count = 1;
  for (let slot = first; slot < last; slot = slotAfter(schedule, slot) ?? last) {
    if (++count > MAX_COUNTED_SLOTS) return { first, last, count: null };
  }
  return { first, last, count };
}

export function scheduleInWords(schedule: Schedule): string {
  switch (schedule.kind) {
    case "once":
      return `Once, on ${slotInWords(schedule.at, schedule.timeZone)}`;
    case "every":
      return `Every ${prettyMs(schedule.everyMs, { verbose: true }).replace(/^1 (?=\w+$)/, "")}`;
    case "cron": {
      const days = schedule.stride?.days;
      const stride =
        days && (days % 7 === 0 ? `, every ${days / 7} weeks` : `, every ${days} days`);
      return `${patternInWords(schedule.pattern)}${stride ?? ""} (${schedule.timeZone})`;
    }
  }
}

/** Croner knows a few extensions that cronstrue does not. */
function patternInWords(pattern: string): string {
  try {
    return cronstrue.toString(pattern, { use24HourTimeFormat: true });
  } catch {
    return pattern;
  }
}
