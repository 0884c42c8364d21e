import { existsSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { collaborationMethods as runs } from "../../daemon/protocol/collaboration-api";
import { conversationMethods as threads } from "../../daemon/protocol/conversation-api";
import { daemonMethods } from "../../daemon/protocol/daemon-api";
import { ensureDaemon } from "../../daemon/client/launcher";
import { routineMethods as routines } from "../../daemon/protocol/routine-api";
import { readyDaemon } from "../../daemon/host/state-folder";
import { turnEnded } from "../conversations/converse";
import { addRoutine } from "../routines/rig";
import { eventually, testBridge, type TestBridge } from "../support/daemon";
import { installationOf } from "../support/installation";
import { processesOf } from "../support/processes";
import { HELD_REPORT, script, soleAgent } from "../support/scripted-worker";

const REPORT_TURNS = 12;

async function setUp() {
  const bridge = testBridge();
  const agent = soleAgent(bridge, "one", HELD_REPORT);
  const client = await bridge.connect();
  const send = (thread: string, ...steps: Parameters<typeof script>) =>
    client.call(threads.send, { thread, text: script(...steps) });
  const startRun = () =>
    client.call(runs.start, { goal: "Sky?", initiator: { agent: "one" }, peer: { agent: "one" } });
  return { bridge, agent, client, send, startRun, oldPid: bridge.daemonPid()! };
}

/** Starts nothing: the old daemon must have seen to that. */
async function successorOf(bridge: TestBridge, oldPid: number) {
  await eventually(() => expect(readyDaemon(bridge.paths)?.pid ?? oldPid).not.toBe(oldPid));
  return bridge.connect();
}

test("running turns end on the old daemon, and new ones run once on its successor", async () => {
  const { bridge, agent, client, send, startRun, oldPid } = await setUp();
  const running = await send("a", { hold: "turn" }, { say: "first" });
  const { id } = await startRun();
  await agent.holding("turn");
  await eventually(async () =>
    expect((await client.call(runs.summary, { id })).working).toHaveLength(2),
  );

  await client.call(daemonMethods.restart, {});
  const queued = [await send("a", { say: "second" }), await send("b", { say: "third" })];
  const late = await startRun();
  agent.release("analysis");
  await eventually(async () =>
    expect(await client.call(runs.summary, { id })).toMatchObject({
      status: "running",
      phase: "analysis",
      working: [],
      spent: { turns: 4 },
    }),
  );
  expect((await client.call(runs.summary, { id: late.id })).spent.turns).toBe(0);
  expect((await client.call(threads.turn, { turn: queued[1].id })).status).toBe("queued");
  client.close();
  agent.release("turn");

  const next = await successorOf(bridge, oldPid);
  await eventually(async () => {
    const turns = [running, ...queued].map((turn) => next.call(threads.turn, { turn: turn.id }));
    expect((await Promise.all(turns)).map(({ answer }) => answer)).toEqual([
      "first",
      "second",
      "third",
    ]);
    const completed = { status: "completed", spent: { turns: REPORT_TURNS } };
    expect((await next.call(runs.list, {})).collaborations).toMatchObject([completed, completed]);
  });
  expect(agent.journal("turn")).toHaveLength(3 + 2 * REPORT_TURNS);
});

test("a routine's run ends on the old daemon, and one that comes due runs on the next", async () => {
  const { bridge, agent, client, oldPid } = await setUp();
  await addRoutine(client, "early", { prompt: script({ hold: "turn" }, { say: "early" }) });
  await addRoutine(client, "late", { prompt: script({ say: "late" }) });
  await client.call(routines.run, { name: "early" });
  await agent.holding("turn");
  await client.call(daemonMethods.restart, {});
  await client.call(routines.run, { name: "late" });
  agent.release("turn");

  const next = await successorOf(bridge, oldPid);
  await eventually(async () => {
    for (const name of ["early", "late"]) {
      const { receipts } = await next.call(routines.runs, { name });
      expect(receipts).toMatchObject([{ outcome: "completed", summary: name }]);
    }
  });
  const [early, late, ...others] = agent.journal("turn");
  expect(late.pid).not.toBe(early.pid);
  expect(others).toEqual([]);
});

test("the deadline cuts off what still runs, and can be brought forward but not put off", async () => {
  const { bridge, agent, client, send, oldPid } = await setUp();
  const stuck = await send("a", { hold: "for ever" });
  const queued = await send("a", { say: "next" });
  await agent.holding("for ever");
  const first = await client.call(daemonMethods.restart, { waitMs: 600_000 });
  expect(await client.call(daemonMethods.restart, {})).toEqual(first);
  expect(await client.call(daemonMethods.ping, {})).toMatchObject(first);

  await client.call(daemonMethods.restart, { waitMs: 0 });
  const next = await successorOf(bridge, oldPid);
  expect((await next.call(threads.turn, { turn: stuck.id })).status).toBe("cut_off");
  expect((await turnEnded(next, queued)).answer).toBe("next");
});

test("controls work during the wait, and a stop wins over the restart", async () => {
  const { bridge, agent, client, send, startRun } = await setUp();
  await send("a", { hold: "for ever" });
  const { id } = await startRun();
  const working = async () => (await client.call(runs.summary, { id })).working;
  await agent.holding("for ever");
  await eventually(async () => expect(await working()).toHaveLength(2));
  await client.call(daemonMethods.restart, {});
  await client.call(runs.cancel, { id });
  await eventually(async () => expect(await working()).toEqual([]));

  await bridge.stop();
  await eventually(() => expect(processesOf(bridge.home)).toEqual([]));
  await expect(ensureDaemon(bridge.paths, bridge.env, "supervised")).rejects.toThrow("stopped");
  expect(existsSync(bridge.paths.stoppedFile)).toBe(true);
});

test("it refuses a restart that would leave no daemon", async () => {
  const { bridge, client } = await setUp();
  const restart = (params: object) => client.call(daemonMethods.restart, params);
  await expect(restart({ installation: bridge.home })).rejects.toThrow("not an installation");
  bridge.writeConfig("agnets: {}");
  await expect(restart({})).rejects.toMatchObject({ code: "bad_config" });
  expect((await client.call(daemonMethods.ping, {})).restartDeadline).toBeNull();
});

test("the newest installation serves, whoever restarts or starts it, until it is removed", async () => {
  const bridge = testBridge();
  delete bridge.env.AGENT_BRIDGE_ROOT;
  const [older, newer] = ["0.0.9", "0.10.0"].map((name) => installationOf(bridge.home, name));
  const version = async () => (await bridge.json(["status"])).version;
  const restartFrom = async (installation: string) => {
    const oldPid = bridge.daemonPid()!;
    await (await bridge.connect()).call(daemonMethods.restart, { installation });
    await successorOf(bridge, oldPid);
  };

  const own = (await bridge.json(["start"])).version;
  await restartFrom(newer);
  expect(await version()).toBe("0.10.0");
  await restartFrom(older);
  expect(await version()).toBe("0.10.0");
  await bridge.kill();
  expect((await bridge.json(["start"])).version).toBe("0.10.0");

  await bridge.stop();
  rmSync(newer, { recursive: true });
  expect((await bridge.json(["start"])).version).toBe(own);
});

test("a foreground daemon's successor stays with the same command", async () => {
  const bridge = testBridge();
  const command = bridge.cli(["start", "--foreground"]);
  await new Promise((resolve) => command.stdout.once("data", resolve));
  const oldPid = bridge.daemonPid()!;
  await (await bridge.connect()).call(daemonMethods.restart, {});
  await successorOf(bridge, oldPid);
  command.kill("SIGINT");
  expect((await command).exitCode).toBe(0);
  expect(bridge.daemonPid()).toBeUndefined();
});
