import { describe, expect, it } from "vitest";
import { ANSWER_TIMEOUT_MS } from "../../daemon/agents/generation";
import { systemClock } from "../../daemon/host/clock";
import { eventually } from "../support/daemon";
import { isRunning } from "../support/processes";
import { type Behaviour, script } from "../support/scripted-worker";
import { startRig } from "./rig";

describe("a reload", () => {
  it("moves an idle session at once, and a busy one after its turn", async () => {
    const { start, report, agent, registry, status } = await startRig();
    const before = await report("idle");
    const busy = start("busy", script({ hold: "busy" }, { report: true }));
    await agent.holding("busy");

    expect(await registry.reload("echo")).toMatchObject({
      generation: 2,
      draining: [{ generation: 1, turnsInFlight: 1 }],
    });
    const reopened = await agent.waitFor("opened", { key: "idle", generation: 2 });
    expect(reopened.sessionId).toBe(before.sessionId);
    expect(agent.journal("turn")).toHaveLength(2);
    const queued = report("busy");
    expect(await report("idle")).toMatchObject({ generation: 2, sessionId: before.sessionId });
    expect(await busy.turn.steer("reaches the old generation")).toBe(true);
    await agent.waitFor("drained", { generation: 1 });

    agent.release("busy");
    const finished = JSON.parse((await busy.result).text);
    expect(finished.generation).toBe(1);
    expect(await queued).toMatchObject({ generation: 2, sessionId: finished.sessionId });
    await eventually(() => expect(status().draining).toEqual([]));
    expect(isRunning(before.pid)).toBe(false);
  });

  it("gives a session to the new generation only once the old one has released it", async () => {
    const { report, agent, registry } = await startRig();
    await report("thread");
    agent.behave({ holdRelease: "slow" });
    await registry.reload("echo");
    const next = report("thread");
    await agent.holding("slow");
    await report("another");
    expect(agent.journal("opened").map(({ key }) => key)).toEqual(["thread", "another"]);

    agent.release("slow");
    expect((await next).generation).toBe(2);
  });

  it("ends an old worker that never releases a session", async () => {
    const { report, agent, registry, clock } = await startRig();
    const before = await report("thread");
    agent.behave({ holdRelease: "never" });
    await registry.reload("echo");
    await agent.holding("never");
    clock.advance(ANSWER_TIMEOUT_MS);

    await eventually(() => expect(isRunning(before.pid)).toBe(false));
    expect(await report("thread")).toMatchObject({ generation: 2, sessionId: before.sessionId });
  });

  it.each<[string, Behaviour["start"], string]>([
    ["refuses", { fail: "not_installed" }, "Scripted failure: not_installed."],
    ["crashes", "crash", "exited with code 3. Its last output:\nScripted crash at start."],
    ["hangs", { hold: "start" }, "did not answer initialize in 1m."],
  ])("changes nothing if the candidate %s", async (how, start, cause) => {
    const { report, agent, registry, status, clock } = await startRig();
    const before = await report("thread");
    agent.behave({ start });

    const reload = registry.reload("echo").catch((error) => error);
    if (how === "hangs") {
      await agent.holding("start");
      expect((await report("thread")).pid).toBe(before.pid);
      clock.advance(ANSWER_TIMEOUT_MS);
    }

    const message = expect.stringContaining(cause);
    expect(await reload).toMatchObject({ code: "agent_unavailable", message });
    expect(status()).toMatchObject({ generation: 1, health: "ready", problem: message });
    expect(await report("thread")).toMatchObject({ pid: before.pid, sessionId: before.sessionId });
    expect(agent.journal("released")).toEqual([]);
    expect(agent.pids().filter(isRunning)).toEqual([before.pid]);
    agent.behave({});
    expect(await registry.reload("echo")).toMatchObject({ generation: 2, problem: null });
  });

  it("may overlap with others, and each old generation finishes its own turn", async () => {
    const { start, agent, registry, status } = await startRig();
    const held = (name: string) => start(name, script({ hold: name }, { report: true })).result;
    const first = held("first");
    await agent.holding("first");
    const reloads = await Promise.all([registry.reload("echo"), registry.reload("echo")]);
    expect(reloads.map(({ generation }) => generation)).toEqual([2, 3]);
    const second = held("second");
    await agent.holding("second");
    await registry.reload("echo");

    const draining = () => status().draining.map(({ generation }) => generation);
    await eventually(() => expect(draining()).toEqual([1, 3]));
    agent.release("second");
    expect(JSON.parse((await second).text).generation).toBe(3);
    await eventually(() => expect(draining()).toEqual([1]));
    agent.release("first");
    expect(JSON.parse((await first).text).generation).toBe(1);
  });

  it("stops a goal that outlasts the drain's deadline, and keeps its session", async () => {
    const rig = await startRig({ sessions: { drain_timeout_ms: 20_000 } });
    const prompt = script({ hold: "goal" });
    const goal = rig.start("thread", prompt, { goal: { tokenBudget: 1000 } });
    await rig.agent.holding("goal");
    await rig.registry.reload("echo");

    rig.clock.advance(19_000);
    expect(await goal.turn.steer("still live")).toBe(true);
    rig.clock.advance(1000);

    expect((await goal.result).failure.message).toContain("any goal paused");
    expect(await rig.report("thread")).toMatchObject({ generation: 2, history: [prompt] });
    await eventually(() => expect(rig.status().draining).toEqual([]));
  });
});

const RELOADS = 10;

it(`loses, repeats and reorders nothing in ${RELOADS} reloads under 20 busy threads`, async () => {
  const { start, agent, registry, status } = await startRig({ clock: systemClock });
  const longTurn = start("long", script({ hold: "to the end" }));
  await agent.holding("to the end");
  let reloading = true;

  async function converse(key: string): Promise<string[]> {
    const prompts: string[] = [];
    while (reloading) {
      prompts.push(`${key} says ${prompts.length}`);
      expect(await start(key, prompts.at(-1)!).result).toEqual({
        status: "completed",
        text: prompts.at(-1),
      });
    }
    return prompts;
  }
  async function reloadOften(): Promise<void> {
    for (let done = 0; done < RELOADS; done += 1) await registry.reload("echo");
    reloading = false;
  }
  const keys = Array.from({ length: 20 }, (_, index) => `thread ${index}`);
  const [sent] = await Promise.all([Promise.all(keys.map(converse)), reloadOften()]);
  agent.release("to the end");

  expect((await longTurn.result).status).toBe("completed");
  const turns = agent.journal("turn");
  for (const [index, key] of keys.entries()) {
    const own = turns.filter((turn) => turn.key === key);
    expect(own.map(({ prompt }) => prompt)).toEqual(sent[index]);
    expect(new Set(own.map(({ sessionId }) => sessionId)).size).toBe(1);
    const generations = own.map(({ generation }) => generation);
    expect(generations).toEqual(generations.toSorted((a, b) => a - b));
    expect(generations.at(-1)).toBeGreaterThan(1);
  }
  expect(status().generation).toBe(RELOADS + 1);
  await eventually(() => expect(agent.pids().filter(isRunning)).toHaveLength(1));
});
