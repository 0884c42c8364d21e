import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { REST_DELAY_MS } from "../../daemon/agents/agent";
import { CRASH_WINDOW_MS } from "../../daemon/agents/crash-budget";
import { ANSWER_TIMEOUT_MS, PING_INTERVAL_MS } from "../../daemon/agents/generation";
import { LOOK_INTERVAL_MS } from "../../daemon/agents/watch";
import { eventually } from "../support/daemon";
import { isRunning } from "../support/processes";
import { script, ScriptedAgent } from "../support/scripted-worker";
import { startRig } from "./rig";

describe("a lost worker", () => {
  it("fails only its own turns, leaves no process, and is replaced", async () => {
    const { start, report, agent, registry, hurryUntil, status } = await startRig();
    const onOldGeneration = start("old", script({ hold: "old" }));
    await agent.holding("old");
    await registry.reload("echo");
    const bystander = start("bystander", script({ spawn: true }, { hold: "bystander" }));
    await agent.holding("bystander");
    const { runtimePid, toolPid } = await agent.spawned();

    const crashing = start("thread", script({ crash: true }));

    const message = "The worker of echo was ended by SIGKILL.";
    expect((await crashing.result).failure).toEqual({ code: "crashed", message });
    expect((await bystander.result).failure).toEqual({ code: "crashed", message });
    expect(status()).toMatchObject({ health: "restarting", problem: message });
    await hurryUntil(() => expect(status()).toMatchObject({ generation: 3, health: "ready" }));
    expect((await report("bystander")).history).toHaveLength(1);
    expect([runtimePid, toolPid].filter(isRunning)).toEqual([]);
    agent.release("old");
    expect((await onOldGeneration.result).status).toBe("completed");
  });

  it("is found by a health check if it hangs", async () => {
    const { start, agent, clock, hurryUntil, status } = await startRig();
    const frozen = start("thread", script({ freeze: true }));
    const { pid } = await agent.waitFor("frozen");

    clock.advance(PING_INTERVAL_MS + ANSWER_TIMEOUT_MS);

    expect((await frozen.result).failure.message).toContain("stopped answering health checks");
    expect(isRunning(pid)).toBe(false);
    await hurryUntil(() => expect(status()).toMatchObject({ generation: 2, health: "ready" }));
  });

  it("backs off, spends its own budget only, and gets another chance later", async () => {
    const rig = await startRig();
    const { agent, clock, status } = rig;
    await rig.report("thread");
    agent.behave({ start: "crash" });
    await rig.start("thread", script({ crash: true })).result;

    for (const backoffMs of [250, 500, 1000, 2000]) {
      // The other short timer is the watchers'.
      await eventually(() => expect(clock.pending(LOOK_INTERVAL_MS)).toHaveLength(2));
      expect(clock.pending(LOOK_INTERVAL_MS)).toContain(backoffMs);
      clock.hurry(LOOK_INTERVAL_MS);
    }

    await eventually(() => expect(status().health).toBe("failed"));
    const { failure } = await rig.start("thread", "refused").result;
    expect(failure.message).toContain('run "agent-bridge reload echo"');
    expect(agent.journal("started")).toHaveLength(5);
    rig.configure({}, { other: new ScriptedAgent(join(rig.bridge.home, "other")).section() });
    expect((await rig.report("elsewhere", "other")).generation).toBe(1);

    agent.behave({});
    clock.advance(CRASH_WINDOW_MS);
    expect((await rig.report("thread")).generation).toBe(2);
  });
});

describe("check", () => {
  it("names what is wrong and the fix, and tries afresh each time", async () => {
    const { registry, agent, configure, start } = await startRig();
    configure({}, { absent: { runtime: "worker", command: "no-such-program" } });
    const refusal = (code: string, text: string) => ({
      code,
      message: expect.stringContaining(text),
    });

    await expect(registry.check("nobody")).rejects.toMatchObject(refusal("not_found", "Install"));
    const missing = 'Could not run "no-such-program"';
    await expect(registry.check("absent")).rejects.toMatchObject(
      refusal("agent_unavailable", missing),
    );
    const { failure } = await start("thread", "hello", { agent: "absent" }).result;
    expect(failure).toEqual(refusal("not_installed", missing));

    agent.behave({ loggedOut: true });
    await expect(registry.check("echo")).rejects.toMatchObject(
      refusal("agent_unavailable", "log in first"),
    );
    agent.behave({});
    expect((await registry.check("echo")).runtime).toBe("scripted");
  });
});

describe("idle sessions", () => {
  it("are closed after a time, the oldest first past the cap, and can be resumed", async () => {
    const sessions = { idle_timeout_ms: 10_000, max_idle_sessions: 2 };
    const { report, start, agent, clock, registry } = await startRig({ sessions });
    const released = () => agent.journal("released").map(({ key }) => key);
    start("busy", script({ hold: "busy" }));
    const first = await report("a");
    await report("b");
    await report("a");
    clock.advance(6000);
    await report("c");
    await eventually(() => expect(released()).toEqual(["b"]));

    clock.advance(4000);
    await eventually(() => expect(released()).toEqual(["b", "a"]));
    await registry.releaseSession("echo", "c");
    await registry.releaseSession("nobody", "c");

    expect(released()).toEqual(["b", "a", "c"]);
    expect((await report("a")).sessionId).toBe(first.sessionId);
  });
});

describe("an unused worker", () => {
  const sessions = { idle_timeout_ms: 1000 };

  it("is stopped, and the next turn goes on in the same session", async () => {
    const { report, agent, clock, status } = await startRig({ sessions });
    const first = await report("thread");
    const [{ pid }] = agent.journal("started");

    clock.advance(sessions.idle_timeout_ms + REST_DELAY_MS);

    await eventually(() => expect(isRunning(pid)).toBe(false));
    expect(status()).toMatchObject({ health: "idle", problem: null });
    expect((await report("thread")).sessionId).toBe(first.sessionId);
  });

  it("stays while a turn runs", async () => {
    const { start, report, agent, clock, status } = await startRig({ sessions });
    await report("thread");
    const running = start("busy", script({ hold: "busy" }));
    await agent.holding("busy");

    clock.advance(sessions.idle_timeout_ms + REST_DELAY_MS);

    expect(status()).toMatchObject({ health: "ready", generation: 1, draining: [] });
    agent.release("busy");
    expect((await running.result).status).toBe("completed");
  });
});

describe("dispose", () => {
  it("ends every turn and process, those of a candidate too", async () => {
    const { start, agent, registry } = await startRig();
    const running = start("thread", script({ spawn: true }, { hold: "running" }));
    const waiting = start("thread", "never sent");
    await agent.holding("running");
    agent.behave({ start: { hold: "candidate" } });
    const reload = registry.reload("echo").catch((error) => error);
    await agent.holding("candidate");

    await registry.dispose();

    expect(agent.pids().filter(isRunning)).toEqual([]);
    expect(await running.result).toEqual({ status: "interrupted" });
    expect(await waiting.result).toEqual({ status: "interrupted" });
    expect((await reload).code).toBe("agent_unavailable");
    expect((await start("thread", "late").result).failure.message).toBe("The daemon is stopping.");
  });
});
