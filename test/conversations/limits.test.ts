import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import type { RunningTurn } from "../../daemon/agents/agents";
import type { Conversations } from "../../daemon/conversations/conversations";
import type { TurnResult } from "../../daemon/protocol/turn";
import { openStore } from "../../daemon/store/open-store";
import { failed, prose } from "../collaboration/fake-agents";
import { eventually } from "../support/daemon";
import { scratchFolder } from "../support/scratch";
import { conversationsIn } from "./in-process";

const MINUTE = 60_000;

/** The real queues and store, on a clock and agents that the test drives. */
async function threads() {
  const folder = scratchFolder();
  const store = await openStore(join(folder, "bridge.sqlite"));
  const timers = new Set<() => void>();
  const rig = {
    now: 0,
    heard: [] as { agent: string; prompt: string }[],
    reply: (): TurnResult => prose("Done."),
    service: undefined as unknown as Conversations,
    get: () => rig.service.get({ thread: "a", limit: 10 }),
    send: (text: string) => rig.service.send({ thread: "a", text, attachments: [] }),
    reaches: (match: object) => eventually(() => expect(rig.get()).toMatchObject(match)),
    /** As after sleep: the wall clock has moved, and the timers notice late. */
    wakeAt(time: number) {
      rig.now = time;
      for (const timer of [...timers]) if (timers.delete(timer)) timer();
    },
    waits: () => eventually(() => expect(timers.size).toBe(1)),
    async restart() {
      await rig.service?.close();
      rig.service = conversationsIn(folder, store, parts);
      await rig.service.start();
    },
  };
  const parts = {
    clock: {
      now: () => rig.now,
      after: (_: number, callback: () => void) => (
        timers.add(callback),
        () => timers.delete(callback)
      ),
    },
    agents: {
      names: () => ["one", "two"],
      settings: (name) => ({
        name,
        workdir: join(folder, name),
        roots: [],
        readable: [],
        access: "read-only",
      }),
      releaseSession: async () => {},
      executeTurn({ agent, prompt }): Partial<RunningTurn> {
        rig.heard.push({ agent, prompt });
        return { result: Promise.resolve(rig.reply()), interrupt() {} };
      },
    },
  };
  onTestFinished(() => rig.service.close().then(() => store.close()));
  await rig.restart();
  return rig;
}

const lastLines = (heard: { prompt: string }[]) =>
  heard.map(({ prompt }) => prompt.split("\n").at(-1));

test("three requests wait out a limit, across a restart, and then run in order", async () => {
  const rig = await threads();
  rig.reply = () => failed("usage_limit", 300 * MINUTE);
  for (const text of ["first", "second", "third"]) await rig.send(text);
  const hold = {
    reason: "usage_limit",
    until: 300 * MINUTE,
    resetIsKnown: true,
    otherAgent: "two",
  };
  await rig.reaches({ state: "held", queuedTurns: 3, holds: [hold] });

  await rig.restart();
  rig.reply = () => prose("Done.");
  rig.wakeAt(299 * MINUTE);
  await rig.waits();
  expect(rig.heard).toHaveLength(1);
  rig.wakeAt(300 * MINUTE);
  await rig.reaches({
    state: "idle",
    holds: [],
    turns: Array(3).fill({ status: "completed", failure: null }),
  });
  expect(lastLines(rig.heard)).toEqual(["first", "first", "second", "third"]);
  expect(rig.heard[1].prompt).toContain("may have done part of the work");
});

test("with no reset time, each wait is longer, up to an hour", async () => {
  const rig = await threads();
  rig.reply = () => failed("usage_limit");
  await rig.send("first");
  const waits = [];
  while (waits.length < 9) {
    await rig.waits();
    const [{ until }] = rig.get().holds as any;
    waits.push((until - rig.now) / MINUTE);
    rig.wakeAt(until);
  }
  expect(waits).toEqual([1, 1, 2, 4, 8, 16, 32, 60, 60]);
});

test("a reset time that is far off is tested every six hours", async () => {
  const rig = await threads();
  const until = 400 * 24 * 60 * MINUTE;
  rig.reply = () => failed("usage_limit", until);
  await rig.send("first");
  await rig.waits();
  rig.wakeAt(360 * MINUTE);
  await rig.reaches({ holds: [{ until, triedAt: 360 * MINUTE }] });

  await rig.restart();
  rig.reply = () => prose("Done.");
  rig.wakeAt(719 * MINUTE);
  await rig.waits();
  expect(rig.heard).toHaveLength(2);
  rig.wakeAt(720 * MINUTE);
  await rig.reaches({ state: "idle", turns: [{ status: "completed" }] });
});

test("a clock that is set back does not lengthen the wait", async () => {
  const rig = await threads();
  rig.now = 1000 * MINUTE;
  rig.reply = () => failed("usage_limit");
  await rig.send("first");
  await rig.waits();
  rig.wakeAt(MINUTE);
  await rig.reaches({ holds: [{ since: MINUTE, until: 2 * MINUTE }] });
  expect(rig.heard).toHaveLength(2);
});

test("a held request that is withdrawn or stopped holds nothing up", async () => {
  const rig = await threads();
  rig.reply = () => failed("usage_limit", 300 * MINUTE);
  const first = await rig.send("first");
  const second = await rig.send("second");
  await rig.waits();
  expect(await rig.service.amend(first.id, null)).toBe(true);
  await rig.reaches({ holds: [{ turn: second.id }] });
  await rig.service.stop({ thread: "a" });
  await rig.reaches({ state: "idle", holds: [], turns: [{ status: "stopped", failure: null }] });
});

test("after the daemon was stopped, the end of a limit alone starts nothing", async () => {
  const rig = await threads();
  rig.reply = () => failed("usage_limit", 300 * MINUTE);
  await rig.send("first");
  await rig.waits();
  await rig.service.hold();
  rig.wakeAt(301 * MINUTE);
  await rig.restart();
  expect(rig.get().state).toBe("held");
  rig.reply = () => prose("Done.");
  await rig.service.resume();
  await rig.reaches({ state: "idle" });
  expect(rig.heard).toHaveLength(2);
});
