import { expect, it } from "vitest";
import { readSchedule } from "../../../extension/routines/schedule-text";

it.each([
  ["every 2h", { everyMs: 7_200_000 }],
  [" Every 90 minutes ", { everyMs: 5_400_000 }],
  ["1h30m", { everyMs: 5_400_000 }],
  ["0 9 * * 1-5", { cron: "0 9 * * 1-5" }],
  ["0 9 1 jan mon", { cron: "0 9 1 jan mon" }],
  ["@daily", { cron: "@daily" }],
  ["2027-01-05 09:00", { at: "2027-01-05 09:00" }],
])("reads %j", (text, schedule) => {
  expect(readSchedule(text, "UTC")).toEqual({ ...schedule, timeZone: "UTC" });
});
