import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { Schedule } from "../../daemon/protocol/routine";
import { slotInWords } from "../../daemon/present/routine-wording";
import { readSchedule } from "../../daemon/routines/schedule/read";
import { scheduleInWords, slotAfter, slotsFrom, spanOf } from "../../daemon/routines/slots";
import { HOUR, MINUTE } from "./engine";

const NOW = Date.parse("2026-06-05T12:00Z");
const read = (request: object) => readSchedule({ timeZone: "America/New_York", ...request }, NOW);

test.each([
  [{ cron: " 0  9 * * mon-fri " }, "At 09:00, Monday through Friday", "Fri 5 Jun 2026, 09:00 EDT"],
  [{ cron: "@daily", timeZone: "utc" }, "At 00:00 (UTC)", "Sat 6 Jun 2026, 00:00 UTC"],
  [{ cron: "0 9 L * *", timeZone: "america/new york" }, "America/New_York", "Tue 30 Jun 2026"],
  [{ cron: "0 9 29 2 *", timeZone: "Asia/Kolkata" }, "Asia/Kolkata", "29 Feb 2028, 09:00"],
  [{ everyMs: HOUR }, "Every hour", "Fri 5 Jun 2026, 09:00 EDT"],
  [{ everyMs: 90 * MINUTE }, "Every 1 hour 30 minutes", "09:30 EDT"],
  [{ at: "2027-01-05 9:00" }, "Once, on Tue 5 Jan 2027, 09:00 EST", "09:00 EST"],
  [{ at: "2027-01-05T09:00:00.000Z" }, "Once", "Tue 5 Jan 2027, 04:00 EST"],
  [{ at: "2027-01-05 09:00 +01:00" }, "Once", "Tue 5 Jan 2027, 03:00 EST"],
  [{ at: "2027-03-14 02:30" }, "Once", "Sun 14 Mar 2027, 03:30 EDT"],
  [{ at: "2026-11-01 01:30" }, "Once", "Sun 1 Nov 2026, 01:30 EDT"],
])("reads %o", async (request, words, first) => {
  const schedule = await read(request);
  expect(scheduleInWords(schedule)).toContain(words);
  expect(slotInWords(slotAfter(schedule, NOW)!, schedule.timeZone)).toContain(first);
});

test.each([
  [{}, "exactly one schedule"],
  [{ cron: "@daily", everyMs: HOUR }, "exactly one schedule"],
  [{ cron: "0" }, "within quotes"],
  [{ cron: "* * * * * *" }, "five fields"],
  [{ cron: "9:00 * * * *" }, "five fields"],
  [{ cron: "0 25 * * *" }, "Invalid value for hour: 25"],
  [{ cron: "@reboot" }, "not a cron pattern"],
  [{ cron: "0 0 30 2 *" }, "never comes"],
  [{ everyMs: 59_000 }, "at least 1 minute"],
  [{ everyMs: 9000 * HOUR }, "at most 366 days"],
  [{ at: "tomorrow" }, "At what time?"],
  [{ at: "2027-02-30 09:00" }, "not a date and time"],
  [{ at: "2027-02-30 09:00Z" }, "not a date and time"],
  [{ at: "2027-02-03 25:00" }, "not a date and time"],
  [{ at: "2026-06-05 07:59" }, "has passed: it is now Fri 5 Jun 2026, 08:00 EDT"],
  [{ cron: "@daily", timeZone: "+02:00" }, "only an offset"],
  [{ cron: "@daily", timeZone: "BST" }, "can mean several things"],
  [{ cron: "@daily", timeZone: "Mars/Olympus" }, 'no time zone "Mars/Olympus"'],
])("refuses %o", async (request, message) => {
  await expect(read(request)).rejects.toThrow(message);
});

describe("around the days on which clocks change", () => {
  // Among them a change at midnight, and one of half an hour.
  const change = fc.constantFrom(
    ["America/New_York", "2026-03-08T07:00Z"],
    ["America/New_York", "2026-11-01T06:00Z"],
    ["Europe/Berlin", "2026-03-29T01:00Z"],
    ["Europe/Berlin", "2026-10-25T01:00Z"],
    ["America/Santiago", "2026-04-05T03:00Z"],
    ["America/Santiago", "2026-09-06T04:00Z"],
    ["Australia/Lord_Howe", "2026-04-04T15:00Z"],
    ["Australia/Lord_Howe", "2026-10-03T15:30Z"],
  );
  const hour = fc.constantFrom(23, 0, 1, 2, 3, 9);
  const minute = fc.integer({ min: 0, max: 59 });
  const options = { seed: 20260308, numRuns: 150 };

  test("a daily time has one slot a day, at that time wherever it exists", () => {
    fc.assert(
      fc.property(change, hour, minute, ([timeZone, changesAt], hour, minute) => {
        const schedule: Schedule = { kind: "cron", pattern: `${minute} ${hour} * * *`, timeZone };
        const first = slotAfter(schedule, Date.parse(changesAt) - 48 * HOUR);
        const local = slotsFrom(schedule, first, 4).map((slot) =>
          new Date(slot).toLocaleString("sv-SE", { timeZone }).split(" "),
        );
        const days = local.map(
          ([day]) => (Date.parse(day) - Date.parse(local[0][0])) / (24 * HOUR),
        );
        expect(days).toEqual([0, 1, 2, 3]);
        const wanted = `${[hour, minute].map((part) => `${part}`.padStart(2, "0")).join(":")}:00`;
        expect(local.filter(([, time]) => time !== wanted).length).toBeLessThanOrEqual(1);
      }),
      options,
    );
  });

  test("any absence accounts for exactly the slots that an awake daemon would take", async () => {
    const field = (one: fc.Arbitrary<number>, ...others: string[]) =>
      fc.oneof(fc.uniqueArray(one, { minLength: 1, maxLength: 3 }), fc.constantFrom(...others));
    const timing = fc.oneof(
      fc.tuple(field(minute, "*/20"), field(hour, "*", "*/2", "1-3")).map(([minutes, hours]) => ({
        cron: `${minutes} ${hours} * * *`,
      })),
      fc.record({ everyMs: fc.integer({ min: 10 * MINUTE, max: 5 * HOUR }) }),
    );
    const length = fc.integer({ min: 0, max: 6 * HOUR });
    await fc.assert(
      fc.asyncProperty(
        change,
        timing,
        length,
        length,
        async ([timeZone, changesAt], timing, lead, absence) => {
          const now = Date.parse(changesAt) - lead;
          const schedule = await readSchedule({ ...timing, timeZone }, now);
          const first = slotAfter(schedule, now)!;
          const until = first + absence;
          const awake = [];
          for (let slot = first; slot <= until; slot = slotAfter(schedule, slot)!) {
            expect(slot - (awake.at(-1) ?? now - MINUTE)).toBeGreaterThanOrEqual(MINUTE);
            awake.push(slot);
          }
          const last = awake.at(-1)!;
          expect(spanOf(schedule, first, until)).toEqual({ first, last, count: awake.length });
          expect(slotAfter(schedule, until)).toBe(slotAfter(schedule, last));
        },
      ),
      options,
    );
  });
});
