import { expect, test, vi } from "vitest";
import { deferred } from "../../daemon/host/deferred";
import { isKnownZone } from "../../daemon/present/routine-wording";
import { MAX_ROUTINES } from "../../daemon/protocol/routine";
import { KEPT_RECEIPTS } from "../../daemon/routines/records";
import { Engine, MINUTE } from "./engine";

const RUNNING = { outcome: "running", summary: null } as const;
const COMPLETED = { outcome: "completed", summary: "Done." } as const;
const FAILED = { outcome: "failed", summary: "No login." } as const;

async function eachMinute(): Promise<Engine> {
  const engine = await Engine.at("2026-06-01T09:00Z");
  await engine.add({ everyMs: MINUTE }, { destination: "dev" });
  return engine;
}

test("a run never overlaps itself, and the slots that it blocks share a receipt", async () => {
  const engine = await eachMinute();
  engine.standing = RUNNING;
  await engine.pass(6 * MINUTE);
  await expect(engine.call("run")).rejects.toMatchObject({ code: "conflict" });
  engine.standing = COMPLETED;
  await engine.pass(MINUTE);
  expect(engine.slots()).toEqual(["06-01 09:01", "06-01 09:07"]);
  expect(await engine.receipts()).toMatchObject([
    { outcome: "completed" },
    { skipped: { reason: "overlap", count: 5 }, delivery: { state: "none" } },
    { outcome: "completed" },
  ]);
  expect(engine.reports).toHaveLength(2);
});

test("a run that a crash cut off does not block the slot that is due at the restart", async () => {
  const engine = await eachMinute();
  engine.standing = RUNNING;
  await engine.pass(MINUTE);
  await engine.close();
  engine.clock.wall += MINUTE;
  engine.standing = { outcome: "interrupted", summary: "Cut off." };
  await engine.open();
  engine.standing = COMPLETED;
  await engine.pass(0);
  expect(await engine.receipts()).toMatchObject([{ outcome: "interrupted" }, COMPLETED]);
});

test("three failures in a row pause the routine, and the third report says so", async () => {
  const engine = await eachMinute();
  const timedOut = { outcome: "timed_out", summary: "Slow." } as const;
  const stopped = { outcome: "stopped", summary: "Stopped." } as const;
  for (const standing of [FAILED, FAILED, COMPLETED, timedOut, stopped, FAILED, FAILED]) {
    expect((await engine.call("get")).status).toBe("active");
    engine.standing = standing;
    await engine.pass(MINUTE);
  }
  await engine.pass(5 * MINUTE);
  expect(engine.reports.map(({ routine }) => routine.pausedBecause)).toEqual([
    ...Array(6).fill(null),
    "3 runs in a row failed. The last: No login.",
  ]);

  expect(await engine.call("resume")).toMatchObject({ status: "active", pausedBecause: null });
  await engine.pass(MINUTE);
  expect(engine.slots().slice(7)).toEqual(["06-01 09:13"]);
  expect((await engine.call("get")).status).toBe("active");
});

test("reports that keep failing to arrive pause it too", async () => {
  const engine = await eachMinute();
  const delivery = { state: "failed", postId: null, problem: "It is archived." } as const;
  for (let run = 0; run < 3; run++) {
    await engine.pass(MINUTE);
    await engine.store.write(() => engine.routines.delivered(engine.reports[run].key, delivery));
  }
  expect(await engine.call("get")).toMatchObject({
    status: "paused",
    pausedBecause: "3 reports in a row were not delivered. The last: It is archived.",
    lastRun: { outcome: "completed", delivery },
  });
});

test("work that cannot start is a failed run, and is reported", async () => {
  const engine = await eachMinute();
  engine.beforeStart = () => Promise.reject(new Error("There is no directory /shop."));
  await engine.pass(MINUTE);
  const receipt = { outcome: "failed", summary: "There is no directory /shop." };
  expect(engine.reports).toMatchObject([{ receipt, destination: "dev" }]);
});

test("a slot or an ending that cannot be stored is stored later, once", async () => {
  const engine = await eachMinute();
  const fillDisk = () => vi.spyOn(engine.store, "write").mockRejectedValue(new Error("Full."));
  let full = fillDisk();
  await engine.pass(MINUTE);
  expect(engine.started).toEqual([]);
  full.mockRestore();
  engine.standing = RUNNING;
  await engine.pass(MINUTE / 2);
  await engine.call("pause");

  full = fillDisk();
  engine.standing = COMPLETED;
  await engine.pass(MINUTE / 2);
  full.mockRestore();
  await engine.pass(MINUTE);
  expect(engine.slots()).toEqual(["06-01 09:01"]);
  expect(engine.reports).toMatchObject([{ receipt: COMPLETED }]);
  expect(engine.errors.splice(0)).toHaveLength(2);
});

test("history is bounded, and quiet runs push out no report", async () => {
  const engine = await eachMinute();
  await engine.pass(MINUTE);
  engine.standing = { outcome: "quiet", summary: null };
  await engine.pass((KEPT_RECEIPTS + 3) * MINUTE);
  const receipts = await engine.receipts();
  expect(receipts).toHaveLength(KEPT_RECEIPTS + 1);
  expect(receipts[0]).toMatchObject(COMPLETED);
  expect(engine.discarded.sort()).toEqual(
    engine.started
      .slice(1, 4)
      .map(({ id }) => id)
      .sort(),
  );
  expect(engine.reports).toHaveLength(1);
});

test("removing a routine stops a run that is only just starting", async () => {
  const engine = await eachMinute();
  const gate = deferred();
  engine.beforeStart = () => gate.promise;
  await engine.pass(MINUTE);
  expect(await engine.call("remove")).toEqual({ stoppedRun: true });
  gate.resolve();
  await engine.pass(5 * MINUTE);
  expect(engine.started).toHaveLength(1);
  expect(engine.stopped).toEqual([engine.started[0].id]);
  expect(engine.reports).toEqual([]);
  expect(engine.events.at(-1)).toEqual({ type: "removed" });
});

test("names are unique whatever their case, and routines are limited in number", async () => {
  const engine = await eachMinute();
  const add = (name: string) => engine.add({ everyMs: MINUTE }, { name });
  await expect(add(" JOB ")).rejects.toThrow('already a routine named "job"');
  await expect(add("two words")).rejects.toThrow("one word");
  await expect(engine.call("get", { name: "jop" })).rejects.toThrow('Did you mean "job"?');
  await Promise.all(Array.from({ length: MAX_ROUTINES - 1 }, (_, index) => add(`größe-${index}`)));
  await expect(add("more")).rejects.toMatchObject({ code: "too_large" });
});

test.each([{ cron: "1 * * * *" }, { everyMs: MINUTE }, { at: "2026-06-01 09:01" }])(
  "a stored zone that this Node refuses stops only that routine, which says so: %o",
  async (timing) => {
    const engine = await eachMinute();
    await engine.add(timing, { name: "odd", destination: "dev" });
    const zone = isKnownZone("+02:00") ? "Mars/Olympus" : "+02:00";
    const sql = "UPDATE routines SET schedule = replace(schedule, 'UTC', ?) WHERE name = 'odd'";
    await engine.store.write(() => engine.store.run(sql, [zone]));
    await engine.call("get", { name: "odd" });
    await engine.pass(2 * MINUTE);
    expect(engine.started.map(({ routine }) => routine)).toEqual(["job", "job"]);
    expect(engine.reports.filter(({ routine }) => routine.name === "odd")).toMatchObject([
      { routine: { status: "paused", pausedBecause: expect.stringContaining(zone) } },
    ]);
    expect((await engine.call("list")).routines).toHaveLength(2);

    await engine.call("edit", { name: "odd", schedule: { when: "hourly", timeZone: "Berlin" } });
    expect(await engine.call("resume", { name: "odd" })).toMatchObject({ status: "active" });
  },
);

test("an edit starts a finished routine again, and keeps its receipts", async () => {
  const engine = await Engine.at("2026-06-01T09:00Z");
  await engine.add({ when: "in 1 minute" });
  await engine.pass(MINUTE);
  await engine.call("edit", { schedule: { when: "today 09:05" } });
  await engine.pass(4 * MINUTE);
  expect(engine.slots()).toEqual(["06-01 09:01", "06-01 09:05"]);
  expect(await engine.receipts()).toHaveLength(2);
});
