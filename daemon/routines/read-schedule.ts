import { Cron } from "croner";
import { messageOf } from "../host/errors";
import { invalidInput } from "../protocol/errors";
import { type Schedule, SHORTEST_INTERVAL_MS } from "../protocol/routine";
import type { ScheduleRequest } from "../protocol/routine-api";
import { slotInWords } from "../present/routine-wording";
import { slotAfter } from "./slots";

const LONGEST_INTERVAL_MS = 366 * 24 * 3_600_000;
const CRON_ADVICE =
  'A pattern has five fields: minute, hour, day of month, month, day of week. "0 9 * * 1-5" is 09:00 on weekdays.';
const DATE_AND_TIME =
  /^(\d{4}-\d\d-\d\d)[T\s]+(\d\d?):(\d\d)(:\d\d)?(?:\.\d+)?\s*(Z|[+-]\d\d:\d\d)?$/;

/** A schedule as a person gave it, checked, with at least one slot after `now`. */
export function readSchedule(request: ScheduleRequest, now: number): Schedule {
  const { cron, everyMs, at } = request;
  const timeZone = readTimeZone(request.timeZone);
  if ([cron, everyMs, at].filter((given) => given !== undefined).length === 1) {
    if (cron !== undefined) return readCron(cron, timeZone, now);
    if (everyMs !== undefined) return readInterval(everyMs, timeZone, now);
    if (at !== undefined) return readMoment(at, timeZone, now);
  }
  throw invalidInput(
    'Give exactly one schedule: --every 2h, --cron "0 9 * * 1-5" or --at "2027-01-05 09:00".',
  );
}

function readTimeZone(written = new Intl.DateTimeFormat().resolvedOptions().timeZone): string {
  const timeZone = written.trim().replaceAll(" ", "_");
  const advice = "Name it by a city, such as America/New_York or Europe/Berlin, or give UTC.";
  // Intl takes these, but reads BST as Bangladesh, and EST as a zone with no summer time.
  if (/^(?!UTC|GMT)[a-z]{3,4}$/i.test(timeZone)) {
    throw invalidInput(`The time zone "${written}" can mean several things. ${advice}`);
  }
  // Only some versions of Node take an offset, and the daemon may later run on another.
  if (/^[+−-]/.test(timeZone)) throw invalidInput(`"${written}" is only an offset. ${advice}`);
  try {
    const known = new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
    // Intl may answer with a city's former name.
    return known.toLowerCase() === timeZone.toLowerCase() ? known : timeZone;
  } catch {
    throw invalidInput(`There is no time zone "${written}". ${advice}`);
  }
}

function readCron(written: string, timeZone: string, now: number): Schedule {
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
  if (everyMs < SHORTEST_INTERVAL_MS || everyMs > LONGEST_INTERVAL_MS) {
    throw invalidInput("An interval is at least 1 minute and at most 366 days.");
  }
  return { kind: "every", everyMs, from: now, timeZone };
}

function readMoment(written: string, timeZone: string, now: number): Schedule {
  const [, day, hour = "", minute = "", second = ":00", offset = ""] =
    DATE_AND_TIME.exec(written.trim().toUpperCase()) ?? [];
  const unreadable = invalidInput(
    `"${written}" is not a date and time. Write it as "2027-01-05 09:00", within quotes.`,
  );
  if (day === undefined) throw unreadable;
  let at;
  try {
    const iso = `${day}T${hour.padStart(2, "0")}:${minute}${second}${offset}`;
    at = new Cron(iso, { timezone: timeZone }).getOnce()?.getTime();
  } catch {
    throw unreadable;
  }
  if (at === undefined) throw unreadable;
  if (at > now) return { kind: "once", at, timeZone };
  throw invalidInput(
    `${slotInWords(at, timeZone)} has passed: it is now ${slotInWords(now, timeZone)}. ` +
      "Give a later time, or another time zone.",
  );
}
