import { messageOf } from "../../host/errors";
import { isKnownZone, slotInWords } from "../../present/routine-wording";
import { invalidInput } from "../../protocol/errors";
import { type Schedule, SHORTEST_INTERVAL_MS } from "../../protocol/routine";
import type { ScheduleRequest } from "../../protocol/routine-api";
import { slotAfter } from "../slots";
import { normalize } from "./normalize";
import { EXAMPLES } from "./questions";
import { readRecurrence } from "./recurrence";
import { DAY_MS, instantOf, readTimeZone, takeZone, wallTime } from "./zone";

const LONGEST_INTERVAL_MS = 366 * DAY_MS;
const CRON_ADVICE =
  'A pattern has five fields: minute, hour, day of month, month, day of week. "0 9 * * 1-5" is 09:00 on weekdays.';
const LIKE_CRON = /^@[a-z]+$|\*|^[\d,/-]+ [\d,/-]+ [\dL,/?-]+ \S+ \S+$/;
const DATE_AND_TIME =
  /^(\d{4}-\d\d-\d\d)[T\s]+(\d\d?):(\d\d)(:\d\d)?(?:\.\d+)?\s*(Z|[+-]\d\d:\d\d)?$/;
const RECURS =
  /\b(every|each|per|times|once an?|week(day|end)s|weekday|(mon|tues|wednes|thurs|fri|satur|sun)days|(morning|afternoon|evening|night)s|of the (month|quarter|year))\b|\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*( ?[-/,] ?| to | through | and )(mon|tue|wed|thu|fri|sat|sun)/;
const BARE_INTERVAL = /^(\d+(\.\d+)? ?(?![ap]m)[smhdw][a-z]* ?)+$/;

/** A schedule as a person gave it, checked, with at least one slot after `now`. */
export async function readSchedule(request: ScheduleRequest, now: number): Promise<Schedule> {
  const { when, every, at, cron, everyMs } = request;
  const timeZone = readTimeZone(request.timeZone);
  const isRecurring = (when ?? every) !== undefined;
  const words = [when, every && `every ${every}`, at && isRecurring ? `at ${at}` : at];
  const written = words.filter(Boolean).join(" ").trim() || undefined;
  if ([cron, everyMs, written].filter((given) => given !== undefined).length === 1) {
    if (cron !== undefined) return readCron(cron, timeZone, now);
    if (everyMs !== undefined) return readInterval(everyMs, timeZone, now);
    if (written !== undefined) return readWords(written, timeZone, now, !isRecurring);
  }
  throw invalidInput(`When should it run? Give exactly one schedule, such as ${EXAMPLES}.`);
}

/** For an edit, which keeps the zone unless it gives one. A zone alone keeps the times of day. */
export async function readChange(old: Schedule, request: ScheduleRequest, now: number) {
  const { timeZone: given = old.timeZone, ...timing } = request;
  if (Object.values<unknown>(timing).some((each) => each !== undefined)) {
    return readSchedule({ ...timing, timeZone: given }, now);
  }
  const timeZone = readTimeZone(given);
  const moved = (time: number) =>
    !isKnownZone(old.timeZone)
      ? time
      : (instantOf(new Date(wallTime(time, old.timeZone)).toISOString().slice(0, 19), timeZone) ??
        time);
  if (old.kind === "once") return onceAt(moved(old.at), timeZone, now);
  if (old.kind === "every" || !old.stride) return { ...old, timeZone };
  return { ...old, timeZone, stride: { ...old.stride, from: moved(old.stride.from) } };
}

async function readWords(written: string, zone: string, now: number, isMoment: boolean) {
  const { rest, named } = takeZone(written);
  const timeZone = named === undefined ? zone : readTimeZone(named);
  if (LIKE_CRON.test(rest.trim())) return readCron(rest, timeZone, now);
  const [, day, hour = "", minute = "", second = ":00", offset = ""] =
    DATE_AND_TIME.exec(rest.trim().toUpperCase()) ?? [];
  if (day !== undefined) {
    const at = instantOf(`${day}T${hour.padStart(2, "0")}:${minute}${second}${offset}`, timeZone);
    if (at === undefined) throw invalidInput(`"${written}" is not a date and time that exists.`);
    return onceAt(at, timeZone, now);
  }

  const words = normalize(rest);
  const isInterval = !isMoment && BARE_INTERVAL.test(words);
  if (!RECURS.test(words) && !isInterval) {
    const { readMoment } = await import("./moment");
    return onceAt(readMoment(words, timeZone, now), timeZone, now);
  }
  const recurrence = readRecurrence(isInterval ? `every ${words}` : words);
  if ("everyMs" in recurrence) return readInterval(recurrence.everyMs, timeZone, now);
  const schedule = readCron(recurrence.pattern, timeZone, now);
  const days = recurrence.strideDays;
  if (days === undefined) return schedule;
  requireInterval(days * DAY_MS);
  return { ...schedule, stride: { days, from: slotAfter(schedule, now) ?? now } };
}

function readCron(written: string, timeZone: string, now: number) {
  const fields = written.trim().split(/\s+/);
  const pattern = fields.join(" ");
  // Croner would read a sixth field as seconds, and text with a colon as a date.
  if (!/^@\w+$/.test(pattern) && (fields.length !== 5 || pattern.includes(":"))) {
    throw invalidInput(`"${pattern}" is not a cron pattern. ${CRON_ADVICE} Put it within quotes.`);
  }
  const schedule = { kind: "cron", pattern, timeZone } as const;
  let first;
  try {
    first = slotAfter(schedule, now);
  } catch (error) {
    const cause = messageOf(error).replace(/^CronPattern: |\.$/g, "");
    throw invalidInput(`"${pattern}" is not a cron pattern: ${cause}. ${CRON_ADVICE}`);
  }
  if (first === null)
    throw invalidInput(`"${pattern}" names a day that never comes. ${CRON_ADVICE}`);
  return schedule;
}

function readInterval(everyMs: number, timeZone: string, now: number): Schedule {
  requireInterval(everyMs);
  return { kind: "every", everyMs, from: now, timeZone };
}

function requireInterval(ms: number): void {
  if (ms < SHORTEST_INTERVAL_MS || ms > LONGEST_INTERVAL_MS) {
    throw invalidInput("An interval is at least 1 minute and at most 366 days.");
  }
}

function onceAt(at: number, timeZone: string, now: number): Schedule {
  if (at > now) return { kind: "once", at, timeZone };
  throw invalidInput(
    `${slotInWords(at, timeZone)} has passed: it is now ${slotInWords(now, timeZone)}. ` +
      "Give a later time, or another time zone.",
  );
}
