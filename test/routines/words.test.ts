import { afterEach, expect, test, vi } from "vitest";
import { splitSchedule } from "../../daemon/present/options/schedule-text";
import { slotInWords } from "../../daemon/present/routine-wording";
import { readChange, readSchedule } from "../../daemon/routines/schedule/read";
import { scheduleInWords, slotAfter, slotsFrom } from "../../daemon/routines/slots";

/** Friday, 08:00 in New York. */
const NOW = Date.parse("2026-06-05T12:00Z");
const read = (when: string, now = NOW) => readSchedule({ when, timeZone: "America/New_York" }, now);
const nextOf = (schedule, count = 1) =>
  slotsFrom(schedule, slotAfter(schedule, NOW), count).map((slot) =>
    slotInWords(slot, schedule.timeZone),
  );
const rowsOf = (table: Record<string, string[]>) =>
  Object.entries(table).flatMap(([meaning, phrases]) => phrases.map((words) => [words, meaning]));

afterEach(() => void vi.unstubAllEnvs());

const PATTERNS = rowsOf({
  "0 9 * * 1-5": [
    "Weekdays at 9am",
    "every weekday at 9 AM.",
    "9am on weekdays",
    "mon-fri 09:00",
    "Monday to Friday at 9 a.m.",
    "every working day at 9 in the morning",
    "daily at 9am except weekends",
    "every day at 9am but not on Saturday or Sunday",
    "weekday mornings at 9",
    "on business days at nine am",
    "0 9 * * 1-5",
  ],
  "0 9 * * *": ["every 1d at 9am", "daily @ 9am", "once a day at 09:00", "every morning at 9"],
  "30 9 * * 1-5": ["weekdays at 9:30", "weekdays 9.30am", "weekdays at 0930", "weekdays at 9h30"],
  "0 17 * * 1,5": ["every Monday and Friday at 5pm", "mondays & fridays 17:00", "Mon/Fri at 5 pm"],
  "0 8 * * 1,3,5": ["mon, wed, fri at 8am", "3 times a week on Mon, Wed and Fri at 8am"],
  "0 10 * * 0,6": ["weekends at 10am", "sat-sun 10:00"],
  "0 9,17 * * *": ["twice a day at 9am and 5pm", "every day at 9am, 5pm"],
  "0 9,17 * * 1-5": ["weekdays at 9am and 5pm", "weekdays at 9am and at 5pm"],
  "0 0 * * *": ["every night at midnight", "daily at 12am"],
  "0 12 * * *": ["daily at noon", "everyday at 12pm"],
  "0 2 * * *": ["nightly at 2", "every night at 2am"],
  "0 23 * * *": ["every night at 11", "every day at 11 o'clock at night"],
  "0 9 * * 1": ["weekly on Monday at 9am", "every 1w on mon at 9am", "Mondays 9am"],
  "0 9 1 * *": ["monthly on the 1st at 9am", "on the first day of every month at 9am"],
  "0 9 1,15 * *": ["the 1st and 15th of each month at 9am"],
  "0 18 L * *": ["last day of the month at 6pm"],
  "0 9 * * 1#1": ["first Monday of the month at 9am"],
  "0 16 * * 5L": ["the last friday of every month at 4pm"],
  "0 9 1 */3 *": ["quarterly on the 1st at 9am"],
  "0 17 L 3-12/3 *": ["last day of each quarter at 5pm"],
  "0 17 * 3-12/3 5L": ["last Friday of the quarter at 5pm"],
  "0 9 * * 1#1,1#3": ["first and third Monday of the month at 9am"],
  "0 9 2 * *": ["every 2nd day of the month at 9am"],
  "15 10-16 * * *": ["hourly at :15 from 9:30am to 5pm"],
  "0 9 5 1 *": ["every year on 5 January at 9am", "yearly on Jan 5th at 9am"],
  "15 * * * *": ["every hour at :15", "hourly at 15 past"],
  "0 * * * *": ["every hour on the hour"],
  "0 */2 * * 1-5": ["every 2 hours on weekdays"],
  "0 9-17/2 * * *": ["every 2h between 9am and 5pm", "every two hours from 9 to 17"],
  "*/15 9-16 * * 1-5": ["every 15 minutes 9am-5pm mon-fri"],
});

test.each(PATTERNS)("%j is %s", async (words, pattern) => {
  expect(await read(words)).toEqual({ kind: "cron", pattern, timeZone: "America/New_York" });
});

const INTERVALS = rowsOf({
  "Every 2 hours": ["every 2 hours", "Every 2h", "every two hours", "every other hour", "2h"],
  "Every 1 hour 30 minutes": [
    "every 1h 30m",
    "every 1h30m",
    "every 1.5 hours",
    "every 1 hour and 30 minutes",
    "every hour and a half",
  ],
  "Every 30 minutes": ["every half hour", "every 30 mins", "half-hourly"],
  "Every 3 hours": ["every third hour", "every 3rd hour"],
  "At 09:00, every 2 days (America/New_York)": ["every 2nd day at 9am", "every second day at 9am"],
  "At 09:00, only on Monday, every 2 weeks (America/New_York)": ["every 2 Mondays at 9am"],
  "Every hour": ["hourly", "once an hour", "each hour"],
  "Every day": ["daily", "every day", "every 1d"],
  "Every 14 days": ["fortnightly", "every 2 weeks"],
});

test.each(INTERVALS)("%j is %s", async (words, reading) => {
  expect(scheduleInWords(await read(words))).toBe(reading);
});

const MOMENTS = rowsOf({
  "Sat 6 Jun 2026, 14:00 EDT": [
    "tomorrow 14:00",
    "Tomorrow at 2pm",
    "2pm tomorrow",
    "saturday 2 pm",
  ],
  "Sat 6 Jun 2026, 09:00 EDT": [
    "tomorrow morning at 9",
    "tomorrow at 9:00",
    "once on 6 June at 9am",
  ],
  "Fri 5 Jun 2026, 20:00 EDT": ["tonight at 8", "8pm", "today at 20:00", "in 12 hours"],
  "Fri 5 Jun 2026, 09:30 EDT": ["in 1h 30m", "in an hour and a half", "in 90 minutes", "at 9:30"],
  "Sat 6 Jun 2026, 07:00 EDT": ["7am"],
  "Sat 6 Jun 2026, 00:00 EDT": ["at midnight", "tonight at midnight", "tonight at 12"],
  "Sat 6 Jun 2026, 01:00 EDT": ["tonight at 1", "tonight at 1am"],
  "Mon 8 Jun 2026, 12:00 EDT": ["next Monday at noon", "in 3 days at 12:00"],
  "Mon 8 Jun 2026, 08:00 EDT": ["in 3 days"],
  "Tue 5 Jan 2027, 09:00 EST": ["5 Jan 9am", "January 5th, 2027 at 9am", "2027-01-05 at 9am"],
  "Mon 25 Jan 2027, 09:00 EST": ["25/01/2027 09:00", "1/25/2027 9am"],
  "Sat 6 Jun 2026, 09:00 GMT+2": ["tomorrow 9am Berlin time", "tomorrow 9am (Europe/Berlin)"],
  "Sat 6 Jun 2026, 09:00 UTC": ["tomorrow 9am UTC"],
});

test.each(MOMENTS)("%j is once, on %s, whatever the machine's zone", async (words, moment) => {
  for (const zone of ["UTC", "Pacific/Auckland", "America/Los_Angeles"]) {
    vi.stubEnv("TZ", zone);
    expect(scheduleInWords(await read(words))).toBe(`Once, on ${moment}`);
  }
});

test.each(
  rowsOf({
    "At what time?": ["weekdays", "every Monday", "tomorrow", "tomorrow morning", "nightly"],
    "Is that 5am or 5pm?": ["weekdays at 5", "tomorrow at 5", "daily at 9am and 5"],
    "Is that 5:30am or 5:30pm?": ["daily at 5:30", "tomorrow 5:30"],
    "minutes or months?": ["every 1M", "in 1M"],
    'What does "except holidays" mean': ["weekdays at 9am except holidays"],
    'What does "until friday" mean': ["every 2 hours until Friday"],
    'What does "starting tomorrow" mean': ["daily at 9am starting tomorrow"],
    'What does "or so" mean': ["tomorrow 14:00 or so"],
    "What does": [
      "biweekly",
      "every 2h daily",
      "feb 30 9am",
      "on the 5th at 9am",
      "soon",
      "now-ish",
      "weekdays 8h",
      "daily at 17 00",
      "second last day of the month at 9am",
      "once on Monday and Friday at 9am",
      "for 2 hours",
      "in a few hours",
      "last Friday 9am",
    ],
    "On which day?": [
      "weekly at 9am",
      "monthly at 9am",
      "every 2 weeks at 9am",
      "next week at 9am",
      "July at 9am",
    ],
    "is after midnight": ["Friday nights at 1am", "tomorrow night at 1am"],
    "meant, or the": ["every evening at 07:30", "every evening at 12", "tomorrow night 12:30"],
    "Is that 7:30am or 7:30pm?": ["daily at 7:30 and 9:30pm", "hourly from 7:30 to 11:30pm"],
    "Not every month": ["the 31st of each month at 9am"],
    "Which 2 times?": ["twice a day at 9am"],
    "share their minute": ["daily at 9:30 and 17:00"],
    "its own time": ["every Monday at 9am and Friday at 5pm", "9am weekdays and 11am weekends"],
    "a week of the month?": ["every second Tuesday at 9am"],
    "by the day of the week or": ["every Friday the 13th at 9am"],
    "Which times of day": ["every 7 hours on weekdays", "every 45 minutes from 9am to 5pm"],
    "Between which times?": ["every 2 hours at 9am"],
    "past midnight": ["hourly from 10pm to 6am"],
    "Which is the month": ["05/01/2027 09:00", "5.1.2027 9am"],
    "Is the weekday meant": ["Tuesday 4 January 9am"],
    "start of the day or at its end": ["tomorrow at midnight", "every Friday at midnight"],
    "a span of time": ["tomorrow 9am-5pm"],
    "can mean several things": ["weekdays at 9am EST", "tomorrow 9am PT"],
    "only an offset": ["daily at 9am UTC+2"],
    "There is no time": ["daily at 25:00", "daily at 13pm", "daily at 9am Narnia time"],
    "has passed": ["today at 7am", "yesterday 9am"],
    "with its unit": ["every 2"],
    "at least 1 minute": ["every 30 seconds"],
  }),
)("%j gets a question: %s", async (words, question) => {
  await expect(read(words)).rejects.toThrow(question);
});

test("a next Friday that could be either of two gets a question", async () => {
  const monday = Date.parse("2026-06-01T12:00Z");
  await expect(read("next friday 9am", monday)).rejects.toThrow("Fri 5 Jun 2026 or Fri 12 Jun");
});

test("no phrase is read with an unknown word anywhere in it", async () => {
  for (const [phrase] of [...PATTERNS, ...INTERVALS, ...MOMENTS]) {
    const words = phrase.split(" ");
    for (let index = 0; index <= words.length; index++) {
      const spoiled = words.toSpliced(index, 0, "never").join(" ");
      await expect(read(spoiled), spoiled).rejects.toThrow();
    }
  }
});

test("a step of days keeps its time of day when the clocks change", async () => {
  const fortnightly = await read("every other Monday at 9am");
  expect(scheduleInWords(fortnightly)).toContain("only on Monday, every 2 weeks");
  expect(nextOf(fortnightly, 12).slice(-2)).toEqual([
    "Mon 26 Oct 2026, 09:00 EDT",
    "Mon 9 Nov 2026, 09:00 EST",
  ]);
  expect(nextOf(await read("every 3 days at 9am and 5pm"), 3)).toEqual([
    "Fri 5 Jun 2026, 09:00 EDT",
    "Fri 5 Jun 2026, 17:00 EDT",
    "Mon 8 Jun 2026, 09:00 EDT",
  ]);
});

test("a new zone alone keeps the time of day", async () => {
  for (const words of ["tomorrow 14:00", "every other Saturday at 14:00"]) {
    const moved = await readChange(await read(words), { timeZone: "Tokyo" }, NOW);
    expect(nextOf(moved)).toEqual(["Sat 6 Jun 2026, 14:00 GMT+9"]);
  }
});

test.each([
  ["", "weekdays at 9am Sum up the TODOs", "weekdays at 9am", "Sum up the TODOs"],
  ["", "Every Monday at 9 AM check the logs", "Every Monday at 9 AM", "check the logs"],
  ["", "tomorrow 14:00 Berlin time: at last", "tomorrow 14:00 Berlin time", "at last"],
  ["", "daily at 9am Daily summary", "daily at 9am", "Daily summary"],
  ["", "mon, wed and fri at 8am, the usual", "mon, wed and fri at 8am", "the usual"],
  ["", "Every file needs a header", "", "Every file needs a header"],
  ["1d", "at 9am Go", "1d at 9am", "Go"],
  ["1h", "30m --quiet Go", "1h 30m", "--quiet Go"],
  ["2", "hours first look at the logs", "2 hours", "first look at the logs"],
  ["2h", "5 oldest issues", "2h", "5 oldest issues"],
  ["2h", "\non Mondays we deploy", "2h", "on Mondays we deploy"],
])("after %j, %j is the schedule %j and the prompt %j", (begun, text, schedule, rest) => {
  expect(splitSchedule(text, begun)).toEqual({ schedule, rest });
});

test.each([
  ["1d", "at 9am except holidays Go", "except holidays"],
  ["2h", "until Friday Go", "until Friday"],
  ["1d", "at teatime Go", "at teatime"],
  ["2h", "Monday report", "Monday"],
  ["1d", "at 9am (UTC) Go", "(UTC)"],
  ["1d", "at 9am london time Go", "london time"],
  ["1d", "at 9am in Berlin Go", "in Berlin"],
  ["1d", "at 9am Except Sundays Go", "Except Sundays"],
  ["1d", "at 9am, skip weekends, go", "skip weekends"],
  ["1d", "at 9am and again at 5pm Go", "and again at 5pm"],
  ["2h", "for the next 3 days Go", "for the next 3 days"],
  ["", "Daily summary of the logs", "Daily"],
])("after %j, %j gets a question", (begun, text, unclear) => {
  expect(() => splitSchedule(text, begun)).toThrow(`Is "${unclear}" a part of the schedule?`);
});
