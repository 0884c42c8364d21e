// One moment, such as "tomorrow 14:00". Chrono reads it, and whatever it would guess is asked.
import { casual, type ParsedResult } from "chrono-node/en";
import { slotInWords } from "../../present/routine-wording";
import { invalidInput } from "../../protocol/errors";
import {
  morningOrEvening,
  needsMeridiem,
  notUnderstood,
  requireWithin,
  twoDigits,
  whatTime,
  whichDay,
  whichMidnight,
} from "./questions";
import { DAY_MS, instantOf, wallTime } from "./zone";

type Components = ParsedResult["start"];

const FILLERS = /\b(once|just|only|at|on|the|run|please|sharp)\b|[,.]/g;
const DAY_PART = /morning|afternoon|evening|night/;
/** Chrono takes these, and makes "for 2 hours" a run in 2 hours and "last Friday" the next one. */
const MISREAD = /\b(last|past|few|several|for|within|from(?! now))\b.*/;
const SPAN_OF_DAYS = /\b(weekend|(this|next) (week|month|quarter|year))\b/;

export function readMoment(words: string, timeZone: string, now: number): number {
  requireClearDate(words);
  const [misread] = MISREAD.exec(words) ?? [];
  if (misread) throw notUnderstood(misread);
  const timezone = Math.round((wallTime(now, timeZone) - now) / 60_000);
  const parse = (text: string) =>
    casual.parse(text, { instant: new Date(now), timezone }, { forwardDate: true })[0];
  const found = parse(words);
  if (!found) throw notUnderstood(words);
  const unread = words.replace(found.text, " ").replace(FILLERS, " ");
  if (unread.trim() !== "") throw notUnderstood(unread);
  if (found.end)
    throw invalidInput(`"${words}" is a span of time. When in it should the run start?`);

  const { start } = found;
  if (start.tags().has("result/relativeDateAndTime")) return start.date().getTime();
  if (!start.isCertain("hour") && !/^in \d+ ?[dw][a-z]*$/.test(words)) throw whatTime(words);
  if (start.isCertain("timezoneOffset")) throw notUnderstood(words);
  requireClearHour(words, start);
  requireClearDay(words, start);

  const at = instantIn(timeZone, start);
  if (at === undefined) throw notUnderstood(words);
  const day = new Date(wallTime(at, timeZone));
  if (start.isCertain("weekday") && day.getUTCDay() !== start.get("weekday")) {
    throw invalidInput(
      `That date is ${slotInWords(at, timeZone)}. Is the weekday meant, or the date?`,
    );
  }
  const daysAhead =
    Math.floor(day.getTime() / DAY_MS) - Math.floor(wallTime(now, timeZone) / DAY_MS);
  if (/\bnext (mon|tue|wed|thu|fri|sat|sun)/.test(words) && daysAhead > 7) {
    const choices = [at - 7 * DAY_MS, at].map((each) => slotInWords(each, timeZone).split(",")[0]);
    throw invalidInput(`Is that ${choices.join(" or ")}? Give the date.`);
  }
  return at;
}

/** Chrono keeps the offset of today, which is wrong once the clocks have changed. */
function instantIn(timeZone: string, start: Components): number | undefined {
  const part = (unit: Parameters<Components["get"]>[0]) => twoDigits(start.get(unit) ?? 0);
  const day = [part("year"), part("month"), part("day")].join("-");
  return instantOf(`${day}T${part("hour")}:${part("minute")}:${part("second")}`, timeZone);
}

function requireClearDate(words: string): void {
  const [date, one, other] =
    /(?<![\d/.-])(\d\d?)(?:\/|[.-](?=\d\d?[.-]\d))(\d\d?)\b/.exec(words) ?? [];
  if (date && Number(one) !== Number(other) && Math.max(Number(one), Number(other)) <= 12) {
    throw invalidInput(`Which is the month in "${date}"? Write it as in "5 Jan" or "2027-01-05".`);
  }
  const besideMidnight = words.replace("midnight", "").replace(FILLERS, "");
  if (words.includes("midnight") && besideMidnight.trim() !== "") throw whichMidnight();
}

function requireClearDay(words: string, start: Components): void {
  const isOnlyMonth = start.isCertain("month") && !start.isCertain("day");
  const isOnlySpan = SPAN_OF_DAYS.test(words) && !/\b[a-z]+day\b/.test(words);
  if (isOnlyMonth || isOnlySpan) throw whichDay("5 Jan 9am");
}

function requireClearHour(words: string, start: Components): void {
  const [hour, minute] = [start.get("hour") ?? 0, start.get("minute") ?? 0];
  const [dayPart] = DAY_PART.exec(words.replace("midnight", "")) ?? [];
  if (dayPart) {
    requireWithin(dayPart, hour, minute, true);
    return;
  }
  if (start.isCertain("meridiem") || words.includes("midnight")) return;
  const [, timed, bare] = /\b(\d\d?)[:.]\d\d\b(?![.-])|\bat (\d\d?)\b(?![:.]\d)/.exec(words) ?? [];
  const written = timed ?? bare;
  if (written && needsMeridiem(written, timed !== undefined)) throw morningOrEvening(hour, minute);
}
