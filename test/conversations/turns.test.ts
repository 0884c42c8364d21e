import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { script } from "../support/scripted-worker";
import { ownRig, sharedRig } from "./rig";

const rig = sharedRig();

describe("order", () => {
  it("runs four requests that arrive together, while the agent starts, in order in one process", async () => {
    rig.two.behave({ start: { hold: "slow start" } });
    const large = join(rig.bridge.home, "slow-to-copy");
    writeFileSync(large, "");
    truncateSync(large, 20e6);
    const sent = await Promise.all([
      rig.send("burst", "1", { agent: "two", attachments: [{ path: large }] }),
      ...["2", "3", "4"].map((text) => rig.send("burst", text)),
    ]);
    await rig.two.holding("slow start");
    rig.two.release("slow start");

    const ended = await Promise.all(sent.map((turn) => rig.ended(turn)));
    expect(ended.map((turn) => turn.answer)).toEqual(["1", "2", "3", "4"]);
    expect(rig.two.journal("turn").map((entry) => entry.prompt)).toEqual(["1", "2", "3", "4"]);
    expect(rig.two.journal("started")).toHaveLength(1);
    expect(rig.two.journal("opened")).toHaveLength(1);
  });

  it("runs threads side by side", async () => {
    const names = Array.from({ length: 12 }, (_, index) => `parallel ${index}`);
    const running = await Promise.all(names.map((name) => rig.busy(name)));
    for (const name of names) rig.one.release(name);
    for (const turn of running) expect((await rig.ended(turn)).answer).toBe("done");
  });

  it("takes a repeated request once", async () => {
    const send = () => rig.send("repeat", "once", { idempotencyKey: "post-1", origin: "chat" });
    const [first, second] = await Promise.all([send(), send()]);
    await rig.ended(first);
    expect(second.id).toBe(first.id);
    expect(await send()).toMatchObject({ id: first.id, answer: "once", origin: "chat" });
    expect(rig.requestsFor(first)).toHaveLength(1);
  });

  it("refuses an empty request or an unknown agent, and stores nothing", async () => {
    await expect(rig.send("refused", " \n")).rejects.toThrow("empty");
    await expect(rig.send("refused", "hi", { agent: "three" })).rejects.toThrow("three");
    await expect(rig.call("get", { thread: "refused" })).rejects.toThrow("no thread named");
  });
});

describe("outcomes", () => {
  it("broadcasts deltas without storing them, and records the answer, usage and generation", async () => {
    const usage = { inputTokens: 7, cachedInputTokens: 2, outputTokens: 3 };
    rig.two.behave({
      steps: [
        { emit: { type: "text", itemId: "first try", delta: "Ephemeral" } },
        { emit: { type: "text_discarded", itemId: "first try" } },
        { emit: { type: "usage", usage: { ...usage, outputTokens: 1 } } },
        { say: ["Hel", "lo"] },
        { emit: { type: "usage", usage } },
      ],
    });
    const turn = await rig.ask("deltas", "Greet me", { agent: "two" });
    rig.two.behave({});
    expect(turn).toMatchObject({ status: "completed", answer: "Hello", usage, generation: 1 });

    const streamed = rig.events.filter((event) => event.turnId === turn.id && event.event?.delta);
    expect(streamed.map(({ event }) => event.delta)).toEqual(["Ephemeral", "Hel", "lo"]);
    const replayed: string[] = [];
    const later = await rig.bridge.connect();
    await later.subscribe({ after: 0, subject: "deltas" }, ({ payload }) => {
      replayed.push(payload.type);
    });
    expect(replayed).toEqual(["turn_queued", "turn_started", "turn_ended"]);
    expect(readFileSync(rig.bridge.paths.database, "latin1")).not.toContain("Ephemeral");
  });

  it("fails a silent turn and frees the queue, while a long busy turn survives", async () => {
    const quick = await ownRig({ inactivity_timeout_ms: 2000 });
    const long = await quick.send("long", script({ hold: "long", busy: true }, { say: "done" }));
    await quick.one.holding("long");
    const silent = await quick.send("silent", script({ say: "so far" }, { hold: "for ever" }));
    const next = await quick.send("silent", "next");

    expect((await quick.ended(silent)).failure?.code).toBe("inactive");
    expect((await quick.ended(next)).answer).toBe("next");
    quick.one.release("long");
    expect((await quick.ended(long)).answer).toBe("done");
  });

  it("keeps a request's own time limit", async () => {
    const turn = await rig.ask("limit", script({ hold: "limit", busy: true }), { timeoutMs: 50 });
    expect(turn.failure?.code).toBe("timeout");
  });

  it("goes on after a worker's crash, and retries the turn only when told to", async () => {
    rig.two.behave({ steps: [{ crash: true }] });
    const crashed = await rig.ask("crash", "Build it", { agent: "two" });
    rig.two.behave({});
    expect(crashed.failure?.code).toBe("crashed");
    expect((await rig.ask("crash", "next")).answer).toBe("next");

    const retried = await rig.ended(await rig.call("retry", { thread: "crash" }));
    expect(retried.retries).toBe(crashed.id);
    expect(retried.answer).toMatch(/may have done part of the work.*Build it$/s);
    await expect(rig.call("retry", { thread: "crash" })).rejects.toThrow("already retried");
    const completed = { thread: "crash", turn: retried.id };
    await expect(rig.call("retry", completed)).rejects.toThrow("Only a turn that failed");
  });
});

describe("goals", () => {
  it("passes the budget on", async () => {
    const turn = await rig.ask("goal", "Make it fast", { goalBudget: 5000 });
    expect(rig.requestsFor(turn)[0].goal).toEqual({ tokenBudget: 5000 });
  });

  it("are refused by a runtime that has none, before anything is queued", async () => {
    const { one } = rig;
    one.behave({ capabilities: { goals: false } });
    await rig.bridge.json(["reload", "one"]);
    const refused = rig.send("no goals", "Make it fast", { goalBudget: 5000 });
    await expect(refused).rejects.toThrow("one cannot pursue a goal");
    await expect(rig.call("get", { thread: "no goals" })).rejects.toThrow("no thread named");
  });
});

describe("lists", () => {
  it("pages through every thread once, and back through a thread's turns", async () => {
    for (const text of ["a", "b", "c"]) await rig.ask("paged", text);
    const { threads } = await rig.call("list", {});
    const paged = [];
    let cursor: string | undefined;
    do {
      const page = await rig.call("list", { limit: 2, cursor });
      paged.push(...page.threads);
      cursor = page.nextCursor ?? undefined;
    } while (cursor);
    expect(paged).toEqual(threads);
    expect(threads[0].name).toBe("paged");

    const latest = await rig.call("get", { thread: "paged", limit: 2 });
    const rest = await rig.call("get", { thread: "paged", before: latest.turns[0].number });
    expect([...rest.turns, ...latest.turns].map((turn) => turn.text)).toEqual(["a", "b", "c"]);
    expect([latest.more, rest.more]).toEqual([true, false]);
  });
});
