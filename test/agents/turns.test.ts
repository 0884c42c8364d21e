import { describe, expect, it, vi } from "vitest";
import { INTERRUPT_GRACE_MS } from "../../daemon/agents/turn";
import { eventually } from "../support/daemon";
import { isRunning } from "../support/processes";
import { script } from "../support/scripted-worker";
import { startRig } from "./rig";

const never = () => new Promise<never>(() => {});

describe("a turn", () => {
  it("starts one worker on first use, and streams its events in order", async () => {
    const { start, status, agent, broadcasts } = await startRig();
    expect(status()).toMatchObject({ generation: 0, health: "idle", info: null });
    const limits = [{ name: "weekly", usedPercent: 40 }];
    const forged = { type: "worker_assigned", agent: "other", generation: 9 } as const;
    const prompt = script(
      { say: ["a", "b"] },
      { emit: forged },
      { emit: { type: "text", delta: 5 } as any },
      { emit: { type: "rate_limits", limits } },
    );

    const [first, second] = [start("one", prompt), start("two", "hello")];

    expect(await first.result).toEqual({ status: "completed", text: "ab" });
    expect(await second.result).toEqual({ status: "completed", text: "hello" });
    const types = ["worker_assigned", "session", "turn_started", "text", "text", "rate_limits"];
    expect(first.events.map(({ type }) => type)).toEqual(types);
    expect(first.events[0]).toEqual({ type: "worker_assigned", agent: "echo", generation: 1 });
    expect(agent.journal("started")).toHaveLength(1);
    const settled = { generation: 1, health: "ready", turnsInFlight: 0, rateLimits: limits };
    await eventually(() => expect(broadcasts.at(-1).payload.status).toMatchObject(settled));
    expect(broadcasts[0].payload.status).toMatchObject({ health: "starting", turnsInFlight: 2 });
  });

  it("waits for the turn before it on its session, while controls do not wait", async () => {
    const { start, agent } = await startRig();
    const first = start("thread", script({ hold: "first" }));
    const cancelled = start("thread", "cancelled");
    const third = start("thread", "third");
    await agent.holding("first");

    expect(await first.turn.steer("go left")).toBe(true);
    expect(await third.turn.steer("too early")).toBe(false);
    cancelled.turn.interrupt();
    expect(await cancelled.result).toEqual({ status: "interrupted" });
    expect(agent.journal("turn")).toHaveLength(1);
    first.turn.interrupt();

    expect(await first.result).toEqual({ status: "interrupted" });
    expect((await third.result).text).toBe("third");
    expect(agent.journal("turn")).toHaveLength(2);
    expect(agent.journal("steered")).toMatchObject([{ text: "go left" }]);
    expect(await first.turn.steer("too late")).toBe(false);
  });

  it("reaches its hooks, and survives one that is missing or throws", async () => {
    const { start, allowErrors } = await startRig();
    const prompt = script({ tool: "add", args: { n: 1 } }, { permission: {} }, { question: "?" });
    const hooked = start("one", prompt, {
      callTool: async (name, args) => ({ text: `${name}${JSON.stringify(args)}`, isError: false }),
      requestPermission: async () => true,
      askQuestion: async () => "yes",
    });
    expect((await hooked.result).text).toBe('add{"n":1}allowedyes');

    allowErrors();
    const broken = start("two", prompt, {
      callTool: () => Promise.reject(new Error("disk full.")),
      onEvent: () => JSON.parse("{"),
    });
    expect((await broken.result).text).toBe("The tool failed: disk full.deniedno answer");
  });
});

describe("a turn's limits", () => {
  const sessions = { inactivity_timeout_ms: 5000 };

  it("fail a silent turn and free its queue, and spare a long busy one", async () => {
    const { start, agent, clock } = await startRig({ sessions });
    const silent = start("silent", script({ say: "working" }, { hold: "never" }));
    const next = start("silent", "next");
    const busy = start("busy", script({ hold: "busy", busy: true }));
    await Promise.all([agent.holding("never"), agent.holding("busy")]);

    for (let passed = 0; passed < 20_000; passed += 4000) {
      const seen = busy.events.length;
      await eventually(() => expect(busy.events.length).toBeGreaterThan(seen));
      clock.advance(4000);
      if (passed === 8000) await Promise.all([silent.result, next.result]);
    }
    agent.release("busy");

    expect((await silent.result).failure.code).toBe("inactive");
    expect((await next.result).text).toBe("next");
    expect((await busy.result).status).toBe("completed");
  });

  it("stand still while the user is asked and while the machine sleeps", async () => {
    const { start, agent, clock } = await startRig();
    let allow!: (allowed: boolean) => void;
    const requestPermission = vi.fn(() => new Promise<boolean>((resolve) => (allow = resolve)));
    const prompt = script({ permission: {} }, { hold: "one" }, { hold: "two" });
    const { result, turn } = start("thread", prompt, { timeoutMs: 25_000, requestPermission });
    await eventually(() => expect(requestPermission).toHaveBeenCalled());

    clock.advance(29_000);
    allow(true);
    await agent.holding("one");
    clock.sleep(11 * 3600_000);
    agent.release("one");
    await agent.holding("two");
    expect(await turn.steer("still there?")).toBe(true);
    clock.advance(5000);

    expect((await result).failure).toEqual({
      code: "timeout",
      message: expect.stringContaining("echo ran for 25 seconds"),
    });
  });

  it("do not keep a stop waiting for the user's answer", async () => {
    const { start } = await startRig();
    const askQuestion = vi.fn(never);
    const { turn, result } = start("thread", script({ question: "?" }), { askQuestion });
    await eventually(() => expect(askQuestion).toHaveBeenCalled());
    turn.interrupt();
    expect(await result).toEqual({ status: "interrupted" });
  });
});

describe("a turn that ignores an interrupt", () => {
  it("ends, loses its hooks, and gives up its session without harm to other turns", async () => {
    const { start, agent, clock, report } = await startRig();
    agent.behave({ holdRelease: "closing" });
    const callTool = vi.fn(never);
    const prompt = script(
      { hold: "deaf", ignore: "interrupt" },
      { tool: "edit" },
      { say: "late" },
      { hold: "still deaf", ignore: "interrupt" },
    );
    const deaf = start("thread", prompt, { callTool });
    const other = start("other", script({ hold: "other" }));
    await Promise.all([agent.holding("deaf"), agent.holding("other")]);
    await eventually(() => expect(deaf.events).toContainEqual({ type: "turn_started" }));

    deaf.turn.interrupt();
    clock.advance(INTERRUPT_GRACE_MS);
    expect(await deaf.result).toEqual({ status: "interrupted" });
    const eventsAtEnd = deaf.events.length;
    const next = report("thread");
    agent.release("deaf");
    await Promise.all([agent.holding("still deaf"), agent.holding("closing")]);
    expect(agent.journal("turn")).toHaveLength(2);
    agent.release("closing");

    expect(await next).toMatchObject({ generation: 1, history: [prompt] });
    expect(callTool).not.toHaveBeenCalled();
    expect(deaf.events).toHaveLength(eventsAtEnd);
    agent.release("other");
    expect((await other.result).status).toBe("completed");
  });

  it("costs the worker its life if closing the session does not stop it either", async () => {
    const { start, agent, clock, hurryUntil } = await startRig();
    const deaf = start("thread", script({ spawn: true }, { hold: "deaf", ignore: "release" }));
    await agent.holding("deaf");
    const oldPids = agent.pids();
    let aliveAtNextTurn: number[] | undefined;
    const onEvent = () => (aliveAtNextTurn ??= oldPids.filter(isRunning));
    const next = start("thread", "next", { onEvent });

    deaf.turn.interrupt();
    clock.advance(INTERRUPT_GRACE_MS);
    await deaf.result;
    clock.advance(INTERRUPT_GRACE_MS);
    await hurryUntil(() => expect(next.hasEnded()).toBe(true));

    expect((await next.result).text).toBe("next");
    expect(aliveAtNextTurn).toEqual([]);
  });
});
