// Takes a recurring phrase apart, in any order. The libraries that do this lose words: rrule reads
// "5pm" as 05:00 and "9:30" as 9:00, and later reads "every day" as the first of each month.
import parseDuration from "parse-duration";
import { DAY, MONTH } from "../../present/options/schedule-text";
import { notUnderstood } from "./questions";

export interface WrittenTime {
  hour: string;
  minute: string | undefined;
  meridiem: string | undefined;
}

/** Days of the week count from Sunday, 0. Days of the month and weeks of it are 1 up, or "L". */
export interface Terms {
  periodMs?: number;
  periodMonths?: number;
  /** As in "twice a day". */
  count?: number;
  times: WrittenTime[];
  window?: [WrittenTime, WrittenTime];
  minutePast?: number;
  dayPart?: string;
  weekdays: number[];
  exceptWeekdays: number[];
  nthWeekdays: string[];
  monthDays: string[];
  months: number[];
  /** Which came when, since "9am Monday and 5pm Friday" is not both times on both days. */
  order: ("days" | "times")[];
}

const DAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const ORDINALS = ["first", "second", "third", "fourth"];
const MONTHS_IN: Record<string, number> = { month: 1, quarter: 3, year: 12 };

const TO = " ?(?:-|to|through|thru|until|till) ?";
const SOME_DAYS = `(?:weekdays?|weekends?|${DAY}(?:${TO}${DAY})?)`;
const TIME = String.raw`(\d\d?)(?:[:.](\d\d))? ?([ap]m)?`;
const UNIT = "(?:s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|wks?|weeks?)";
const AMOUNT = String.raw`\d+(?:\.\d+)? ?${UNIT}`;
const NTH = String.raw`(?:${ORDINALS.join("|")}|last|\d\d?(?:st|nd|rd|th))`;

type Groups = (string | undefined)[];
/** Returns false if it contradicts an earlier term. */
type Reader = (terms: Terms, text: string, groups: Groups) => unknown;

/** The first that matches takes its words. */
const READERS: [RegExp, Reader][] = [
  term(
    `(?:except|excluding|but not|not)(?: on| for)?(?:(?:,| and| or)* ${SOME_DAYS})+`,
    (terms, text) => terms.exceptWeekdays.push(...daysIn(text)),
  ),
  term(`(${NTH}(?: and ${NTH})*) (${DAY})`, (terms, _, [nths = "", day = ""]) => {
    const weeks = nths.split(" and ").map(ordinal);
    return terms.nthWeekdays.push(...weeks.map((week) => `${daysIn(day).join()}#${week}`));
  }),
  term(SOME_DAYS, (terms, text) => terms.weekdays.push(...daysIn(text))),
  term(String.raw`(\d\d?) (${MONTH})`, (terms, _, [day, month]) => addDate(terms, month, day)),
  term(String.raw`(${MONTH})(?: (\d\d?)(?![:.]\d| ?[ap]m))?`, (terms, _, [month, day]) =>
    addDate(terms, month, day),
  ),
  term(String.raw`(\d+) times`, (terms, _, [count]) => setOnce(terms, "count", Number(count))),
  term(
    String.raw`:(\d\d)|(\d\d?) (?:minutes )?past(?: the hour)?|on the hour`,
    (terms, _, [one, other]) => setOnce(terms, "minutePast", Number(one ?? other ?? 0)),
  ),
  term(String.raw`(?:(\d+) ?)?(month|quarter|year)s?`, (terms, _, [count = "1", unit = ""]) =>
    setOnce(terms, "periodMonths", Number(count) * (MONTHS_IN[unit] ?? 1)),
  ),
  // Elsewhere, as in "weekdays 8h", it may be a time of day.
  term(
    String.raw`(?<=\b(?:every|each|per|an?) )${AMOUNT}(?:(?: and|,)? ?${AMOUNT})*`,
    (terms, text) =>
      setOnce(terms, "periodMs", Math.round(parseDuration(text.replace(/ and|,/g, "")) ?? 0)),
  ),
  term("minute|hour|day|week", (terms, text) =>
    setOnce(terms, "periodMs", parseDuration(`1 ${text}`) ?? 0),
  ),
  term(
    `(${NTH})(?! (?:last|minute|hour|week|month|quarter|year))(?: day)?`,
    (terms, _, [nth = ""]) => terms.monthDays.push(ordinal(nth)),
  ),
  term(`(?:between ${TIME} and |(?:from )?${TIME}${TO})${TIME}`, (terms, text, groups) => {
    const start = timeOf(groups.slice(text.startsWith("between") ? 0 : 3));
    return setOnce(terms, "window", [start, timeOf(groups.slice(6))]);
  }),
  // "17 00" and "17,00" are not two times.
  term(String.raw`(?!\d+[ ,]\d)${TIME}`, (terms, _, groups) => terms.times.push(timeOf(groups))),
  term("(morning|afternoon|evening|night)s?", (terms, _, [part]) =>
    setOnce(terms, "dayPart", part),
  ),
  term(
    "every|each|once(?! on| at)|an?|per|on|at|in|of|the|and|only|run|please|sharp|[,/]",
    () => true,
  ),
];

/** `words` are as `normalize` leaves them. */
export function termsOf(words: string): Terms {
  const days = { weekdays: [], exceptWeekdays: [], nthWeekdays: [], monthDays: [], months: [] };
  const terms: Terms = { times: [], order: [], ...days };
  for (let index = 0; index < words.length;) {
    const [daysBefore, timesBefore] = [dayCount(terms), terms.times.length];
    const length = readTerm(terms, words, index);
    if (dayCount(terms) > daysBefore) terms.order.push("days");
    if (terms.times.length > timesBefore) terms.order.push("times");
    if (length === undefined) throw notUnderstood(words.slice(index));
    index += length;
  }
  return terms;
}

function dayCount({ weekdays, monthDays, nthWeekdays }: Terms): number {
  return weekdays.length + monthDays.length + nthWeekdays.length;
}

function readTerm(terms: Terms, words: string, index: number): number | undefined {
  for (const [pattern, read] of READERS) {
    pattern.lastIndex = index;
    const [text, ...groups] = pattern.exec(words) ?? [];
    if (text !== undefined)
      return read(terms, text.trim(), groups) === false ? undefined : text.length;
  }
  return undefined;
}

function term(pattern: string, read: Reader): [RegExp, Reader] {
  return [new RegExp(`(?:${pattern})(?:(?<=[,/])|(?![\\w:]|\\.\\d)) ?`, "y"), read];
}

function setOnce<Key extends keyof Terms>(terms: Terms, key: Key, value: Terms[Key]): boolean {
  if (terms[key] !== undefined && terms[key] !== value) return false;
  terms[key] = value;
  return true;
}

/** A second date would make four: each day in each month. */
function addDate(terms: Terms, month = "", day?: string): boolean {
  if (day !== undefined) terms.monthDays.push(String(Number(day)));
  terms.months.push(MONTHS.indexOf(month.slice(0, 3)) + 1);
  return terms.months.length === 1 || new Set(terms.monthDays).size <= 1;
}

function timeOf([hour = "", minute, meridiem]: Groups): WrittenTime {
  return { hour, minute, meridiem };
}

function ordinal(word: string): string {
  return word === "last" ? "L" : String(ORDINALS.indexOf(word) + 1 || parseInt(word, 10));
}

function daysIn(text: string): number[] {
  return [...text.matchAll(new RegExp(`\\b${SOME_DAYS}\\b`, "g"))].flatMap(([days]) => {
    if (days.startsWith("week")) return days.startsWith("weekday") ? [1, 2, 3, 4, 5] : [0, 6];
    const ends = days.split(new RegExp(TO)).map((day) => DAYS.indexOf(day.slice(0, 3)));
    const [first = 0, last = first] = ends;
    return Array.from({ length: ((last - first + 7) % 7) + 1 }, (_, step) => (first + step) % 7);
  });
}
