// What a recurring phrase comes to: an interval, or a cron pattern.
import { invalidInput } from "../../protocol/errors";
import {
  morningOrEvening,
  needsMeridiem,
  requireWithin,
  twoDigits,
  whatTime,
  whichDay,
  whichMidnight,
} from "./questions";
import { type Terms, termsOf, type WrittenTime } from "./terms";
import { DAY_MS } from "./zone";

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const WEEK = [0, 1, 2, 3, 4, 5, 6];

export type Recurrence = { everyMs: number } | { pattern: string; strideDays?: number };

export function readRecurrence(words: string): Recurrence {
  const terms = termsOf(words.replace(/\b(12 )?midnight\b/g, "00:00"));
  const { periodMs, ...others } = terms;
  const isPlain = Object.values(others).every((each) => Array.isArray(each) && each.length === 0);
  if (isPlain && periodMs !== undefined) return { everyMs: periodMs };
  if (/^every [\d.]+$/.test(words)) {
    throw invalidInput("Give a length of time with its unit, such as 30m, 2h or 1d.");
  }

  const isWithinDay = periodMs !== undefined && periodMs < DAY_MS;
  const clock = isWithinDay ? repeatedClock(terms, periodMs) : fixedClock(terms, words);
  const days = isWithinDay || periodMs === undefined ? 1 : periodMs / DAY_MS;
  const weekdays = weekdaysOf(terms);
  requireCount(terms, days === 7 ? weekdays.length : terms.times.length);
  const pattern = `${clock} ${datesOf(terms, weekdays)}`;
  if (days === 7 && weekdays.length === 0) throw whichDay("every Monday at 9am");
  if (days === 1 || days === 7) return { pattern };

  const isOneWeekday = days % 7 === 0 && /\* \* \d$/.test(pattern);
  if (isOneWeekday || (Number.isInteger(days) && days % 7 !== 0 && pattern.endsWith("* * *"))) {
    return { pattern, strideDays: days };
  }
  throw whichDay("every 2 weeks on Monday at 9am");
}

function requireCount({ count }: Terms, named: number): void {
  if (count === undefined || count === named) return;
  throw invalidInput(`Which ${count} times? Name each, as in "daily at 9am and 5pm".`);
}

/** The minute and hour fields, for named times of day. */
function fixedClock(terms: Terms, words: string): string {
  if (terms.window || terms.minutePast !== undefined) {
    throw invalidInput('How often? Say so, as in "every hour from 9am to 5pm".');
  }
  if (terms.times.length === 0) throw whatTime(words);
  const { dayPart } = terms;
  const namesDay = weekdaysOf(terms).length + terms.nthWeekdays.length > 0;
  if (namesDay && words.includes("midnight")) throw whichMidnight();
  if (!dayPart) requireOwnMeridiem(terms.times);
  const times = terms.times.map((time) => clockTime(time, dayPart));
  if (dayPart) for (const { hour, minute } of times) requireWithin(dayPart, hour, minute, namesDay);
  const minutes = [...new Set(times.map(({ minute }) => minute))];
  const hours = [...new Set(times.map(({ hour }) => hour))];
  if (minutes.length > 1 && hours.length > 1) {
    throw invalidInput(
      "Can those times share their minute, as 9:30 and 17:30 do? If not, add a routine for each.",
    );
  }
  if (terms.order.filter((kind, index) => kind !== terms.order[index - 1]).length > 3) {
    throw invalidInput("Does each day have its own time? Then add a routine for each.");
  }
  return `${listOf(minutes)} ${listOf(hours)}`;
}

/** The same fields, for a step of minutes or hours that starts afresh each day. */
function repeatedClock({ times, window, minutePast, dayPart }: Terms, stepMs: number): string {
  if (times.length > 0 || dayPart !== undefined) {
    throw invalidInput('Between which times? Say so, as in "every 2 hours from 9am to 5pm".');
  }
  const [start, end] = window ? windowOf(window) : [];
  const [minutes, hours] = [stepMs / MINUTE_MS, stepMs / HOUR_MS];
  if (Number.isInteger(hours) && (window || 24 % hours === 0)) {
    const minute = minutePast ?? start?.minute ?? 0;
    if (!start || !end) return `${minute} ${hours === 1 ? "*" : `*/${hours}`}`;
    const first = minute < start.minute ? start.hour + 1 : start.hour;
    const last = end.minute < minute ? end.hour - 1 : end.hour;
    return `${minute} ${first}-${last}${hours === 1 ? "" : `/${hours}`}`;
  }
  const isOnTheHour = minutePast === undefined && !start?.minute && !end?.minute;
  if (Number.isInteger(minutes) && 60 % minutes === 0 && isOnTheHour) {
    return `*/${minutes} ${start && end ? `${start.hour}-${end.hour - 1}` : "*"}`;
  }
  throw invalidInput(
    "Which times of day are meant? With days or hours, use a step that divides an hour or a day, such as 15m or 2h, and whole hours.",
  );
}

function windowOf(window: [WrittenTime, WrittenTime]) {
  requireOwnMeridiem(window);
  // "9 to 17" can be read in only one way.
  const is24Hours = Number(window[1].hour) > 12;
  const [start, end] = window.map((time) =>
    clockTime(is24Hours ? { ...time, hour: time.hour.padStart(2, "0") } : time),
  );
  if (start && end && start.hour < end.hour) return [start, end];
  throw invalidInput("Do those hours run past midnight? Then add a routine for each side of it.");
}

/** In "7:30 and 9:30pm", the pm may be meant for both. */
function requireOwnMeridiem(times: WrittenTime[]): void {
  const last = times.at(-1);
  if (last?.meridiem !== "pm") return;
  const unclear = times.find(
    ({ hour, meridiem }) =>
      !meridiem && !hour.startsWith("0") && Number(hour) < Number(last.hour) % 12,
  );
  if (unclear) throw morningOrEvening(Number(unclear.hour), Number(unclear.minute ?? 0));
}

function clockTime(written: WrittenTime, dayPart?: string) {
  const [hour, minute] = [Number(written.hour), Number(written.minute ?? 0)];
  if (hour > (written.meridiem ? 12 : 23) || minute > 59) {
    throw invalidInput(`There is no time ${hour}:${twoDigits(minute)}${written.meridiem ?? ""}.`);
  }
  const isPlain = hour > 12 || written.hour.startsWith("0");
  const meridiem = written.meridiem ?? (isPlain ? undefined : meridiemOf(hour, dayPart));
  if (meridiem) return { hour: (hour % 12) + (meridiem === "pm" ? 12 : 0), minute };
  if (needsMeridiem(written.hour, written.minute !== undefined))
    throw morningOrEvening(hour, minute);
  return { hour, minute };
}

function meridiemOf(hour: number, dayPart?: string): string | undefined {
  if (dayPart === undefined) return undefined;
  return dayPart === "morning" || (dayPart === "night" && hour % 12 < 6) ? "am" : "pm";
}

function weekdaysOf({ weekdays, exceptWeekdays }: Terms): number[] {
  if (exceptWeekdays.length === 0) return [...new Set(weekdays)];
  const left = (weekdays.length > 0 ? weekdays : WEEK).filter(
    (day) => !exceptWeekdays.includes(day),
  );
  if (left.length === 0) throw whichDay("every Monday at 9am");
  return left;
}

/** The fields for the day of the month, the month and the day of the week. */
function datesOf({ periodMonths, monthDays, nthWeekdays, months }: Terms, weekdays: number[]) {
  const [nth] = nthWeekdays;
  if (nth !== undefined && periodMonths === undefined && months.length === 0) {
    throw invalidInput(
      'Is that a week of the month? Write "the second Monday of each month" or "every other Monday".',
    );
  }
  // Cron would run on either, where people mean both.
  if ([monthDays, nthWeekdays, weekdays].filter(({ length }) => length > 0).length > 1) {
    throw invalidInput(
      "Is it by the day of the week or by the day of the month? Give one of them.",
    );
  }
  if (periodMonths !== undefined && monthDays.length === 0 && nth === undefined) {
    throw whichDay("the 1st of each month at 9am");
  }
  const step = periodMonths ?? 1;
  if (12 % step !== 0 || (months.length === 0 ? step === 12 : step !== 1 && step !== 12)) {
    throw invalidInput('In which months? Name them, as in "every 1st of January and July at 9am".');
  }
  const lateDay = monthDays.find((day) => Number(day) > 28);
  if (lateDay !== undefined && months.length === 0) {
    throw invalidInput(
      `Not every month has a day ${lateDay}. Write "the last day of the month", or use --cron to skip those months.`,
    );
  }
  const everyMonth = monthStep(step, [...monthDays, ...nthWeekdays]);
  const daysOfWeek = nthWeekdays.join().replaceAll("#L", "L") || listOf(weekdays);
  return [monthDays.join() || "*", listOf(months) || everyMonth, daysOfWeek || "*"].join(" ");
}

/** The last day of a quarter is in its last month. */
function monthStep(step: number, days: string[]): string {
  if (step === 1) return "*";
  const lastDays = days.filter((day) => day.endsWith("L"));
  if (lastDays.length === 0) return `*/${step}`;
  if (lastDays.length === days.length) return `${step}-12/${step}`;
  throw invalidInput("Are those days in different months? Then add a routine for each.");
}

/** As a range where it is one, which reads back as "Monday through Friday". */
function listOf(numbers: number[]): string {
  const sorted = [...new Set(numbers)].sort((one, other) => one - other);
  const [first = 0, last = 0] = [sorted[0], sorted.at(-1)];
  const isRange = sorted.length > 2 && last - first === sorted.length - 1;
  return isRange ? `${first}-${last}` : sorted.join();
}
