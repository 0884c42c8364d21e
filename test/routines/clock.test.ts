import { describe, expect, test } from "vitest";
import { Engine, HOUR, MINUTE } from "./engine";

const NEW_YORK = "America/New_York";

describe("a change of summer time", () => {
  test.each([
    ["30 1 * * *", "2026-11-01T05:00Z", "11-01 05:30", "2026-11-02T06:30Z"],
    ["30 2 * * *", "2026-03-08T06:00Z", "03-08 07:00", "2026-03-09T06:30Z"],
  ])("runs %s once, also across restarts", async (cron, start, slot, next) => {
    const engine = await Engine.at(start);
    await engine.add({ cron, timeZone: NEW_YORK });
    for (let step = 0; step < 8; step++) {
      await engine.pass(20 * MINUTE);
      await engine.close();
      await engine.open();
    }
    expect(engine.slots()).toEqual([slot]);
    expect((await engine.call("get")).nextRunAt).toBe(Date.parse(next));
  });

  test("gives no second 01:30 to a routine that is resumed in the repeated hour", async () => {
    const engine = await Engine.at("2026-11-01T05:00Z");
    await engine.add({ cron: "30 1 * * *", timeZone: NEW_YORK });
    await engine.pass(70 * MINUTE);
    await engine.call("pause");
    await engine.call("resume");
    await engine.pass(HOUR);
    expect(engine.slots()).toEqual(["11-01 05:30"]);
  });
});

describe("sleep", () => {
  async function sleepFor(ms: number, missed: string, cron = "0 * * * *") {
    const engine = await Engine.at("2026-06-01T08:59:30Z");
    await engine.add({ cron }, { missed });
    engine.clock.wall += ms;
    await engine.pass(MINUTE / 2);
    return engine;
  }

  test.each(["run-once", "skip"])("of a minute costs no run under %s", async (missed) => {
    const engine = await sleepFor(MINUTE, missed);
    expect(engine.slots()).toEqual(["06-01 09:00"]);
    expect(await engine.receipts()).toMatchObject([{ trigger: "schedule", outcome: "completed" }]);
  });

  test("of eleven hours gives one catch-up, and one receipt for the other slots", async () => {
    const engine = await sleepFor(11 * HOUR - 20 * MINUTE, "run-once");
    const skipped = { reason: "missed", count: 10, lastSlot: Date.parse("2026-06-01T18:00Z") };
    expect(await engine.receipts()).toMatchObject([
      { outcome: "skipped", slot: Date.parse("2026-06-01T09:00Z"), skipped },
      { outcome: "completed", trigger: "catch_up" },
    ]);
    await engine.pass(HOUR);
    expect(engine.slots()).toEqual(["06-01 19:00", "06-01 20:00"]);
  });

  test("of eleven hours runs nothing under skip, and the next slot is kept", async () => {
    const engine = await sleepFor(11 * HOUR - 20 * MINUTE, "skip");
    expect(await engine.receipts()).toMatchObject([{ skipped: { reason: "missed", count: 11 } }]);
    await engine.pass(HOUR);
    expect(engine.slots()).toEqual(["06-01 20:00"]);
  });

  test("of a year is one receipt, even for a slot a minute", async () => {
    const engine = await sleepFor(365 * 24 * HOUR, "run-once", "* * * * *");
    expect(await engine.receipts()).toMatchObject([
      { skipped: { count: null, lastSlot: Date.parse("2027-06-01T08:59Z") } },
      { outcome: "completed", slot: Date.parse("2027-06-01T09:00Z") },
    ]);
  });
});

describe("a clock that is set back", () => {
  test.each([{ cron: "*/10 * * * *" }, { everyMs: 10 * MINUTE }])(
    "repeats no slot of %o, through a restart and a resume",
    async (schedule) => {
      const engine = await Engine.at("2026-06-01T09:00Z");
      await engine.add(schedule);
      await engine.pass(25 * MINUTE);
      engine.clock.wall -= HOUR;
      await engine.pass(5 * MINUTE);
      await engine.close();
      await engine.open();
      await engine.call("pause");
      await engine.call("resume");
      await engine.pass(61 * MINUTE);
      expect(engine.slots()).toEqual(["06-01 09:10", "06-01 09:20", "06-01 09:30"]);
    },
  );

  test("from years ahead is put right by pause and resume", async () => {
    const engine = await Engine.at("2026-06-01T09:00Z");
    await engine.add({ cron: "0 12 * * *" });
    engine.clock.wall = Date.parse("2036-06-01T09:00Z");
    await engine.pass(MINUTE);
    engine.clock.wall = Date.parse("2026-06-01T09:05Z");
    await engine.call("pause");
    expect((await engine.call("resume")).nextRunAt).toBe(Date.parse("2026-06-01T12:00Z"));
  });
});

test("an interval keeps its beat through a restart and a run by hand", async () => {
  const engine = await Engine.at("2026-06-01T09:07Z");
  await engine.add({ everyMs: HOUR });
  await engine.pass(20 * MINUTE);
  await engine.call("run");
  await engine.close();
  engine.clock.wall += 10 * MINUTE;
  await engine.open();
  await engine.pass(2 * HOUR);
  expect(engine.slots()).toEqual(["06-01 09:27", "06-01 10:07", "06-01 11:07"]);
});

test("a one-time routine runs once, and leaves no timer", async () => {
  const engine = await Engine.at("2026-06-01T09:00Z");
  await engine.add({ at: "2026-06-01 09:02" });
  await engine.pass(10 * MINUTE);
  expect(engine.slots()).toEqual(["06-01 09:02"]);
  expect(await engine.call("get")).toMatchObject({ status: "finished", upcoming: [] });
  expect(engine.clock.pending()).toEqual([]);
  await expect(engine.call("resume")).rejects.toThrow("has passed");
});

test("idle routines share one slow timer, and write nothing", async () => {
  const engine = await Engine.at("2026-06-01T09:00Z");
  for (const name of ["a", "b", "c"]) await engine.add({ cron: "@daily" }, { name });
  const changes = () => engine.store.get("SELECT total_changes() AS n");
  const before = changes();
  await engine.pass(HOUR);
  expect(changes()).toEqual(before);
  expect(engine.clock.pending()).toEqual([30_000]);
});

test("a deliberate stop holds routines until start, when the missed-run rule decides", async () => {
  const engine = await Engine.at("2026-06-01T08:50Z");
  await engine.add({ cron: "0 * * * *" });
  await engine.add({ cron: "0 * * * *" }, { name: "resting" });
  await engine.call("pause", { name: "resting" });
  await engine.close(true);
  await engine.open();
  await engine.pass(1.5 * HOUR);
  expect(await engine.call("get")).toMatchObject({ status: "held", lastRun: null });

  await engine.routines.release();
  await engine.pass(0);
  expect(engine.started).toMatchObject([{ routine: "job", trigger: "catch_up" }]);
  expect((await engine.call("get", { name: "resting" })).status).toBe("paused");
});
