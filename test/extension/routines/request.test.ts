import { expect, it } from "vitest";
import { taskSchema } from "../../../daemon/protocol/routine";
import { readSchedule, taskOf } from "../../../extension/routines/request";

const ALONE = { agent: "ant" };
const PAIR = { seats: { initiator: { agent: "ant" }, peer: { agent: "bee" } } };

it.each([
  [ALONE, { kind: "agent", access: "read-only", cwd: "/shop", ref: "v1" }],
  [PAIR, { kind: "collaboration", repository: "/shop", base: "v1" }],
])("puts a routine of %j on a ref", (worker, expected) => {
  const task = taskOf("What is new?", worker, { folder: "/shop", ref: "v1" }, "/shop");
  expect(taskSchema.parse(task)).toMatchObject(expected);
});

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
