// Real daemons, and supervisors as the windows have them, with a quicker beat.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readLog } from "../../../daemon/host/log";
import { conversationMethods as threads } from "../../../daemon/protocol/conversation-api";
import type { BridgeEvent } from "../../../daemon/protocol/events";
import { wasStoppedDeliberately } from "../../../daemon/client/launcher";
import { Supervisor } from "../../../extension/daemon/supervisor";
import { Watchdog } from "../../../extension/daemon/watchdog";
import { eventually, testBridge, type TestBridge } from "../../support/daemon";
import { installationOf } from "../../support/installation";
import { isRunning } from "../../support/processes";
import { script, soleAgent } from "../../support/scripted-worker";

function openWindow(bridge: TestBridge, { env = {}, tickMs = 1000 } = {}) {
  const log: string[] = [];
  const events: BridgeEvent[] = [];
  const note = (line: string) => void log.push(line);
  const supervisor = new Supervisor({
    paths: bridge.paths,
    env: { ...bridge.env, ...env },
    tickMs,
    log: { info: note, warn: note, error: note },
    onStanding: () => undefined,
    onEvent: (event) => void events.push(event),
  });
  onTestFinished(() => supervisor.dispose());
  supervisor.attach();
  const reaches = (standing: object) =>
    eventually(() => expect(supervisor.standing).toMatchObject(standing));
  const movesOnFrom = (pid: number) =>
    eventually(() => {
      expect(bridge.daemonPid() ?? pid).not.toBe(pid);
      expect(supervisor.standing).toMatchObject({ state: "connected", pid: bridge.daemonPid() });
    });
  return { supervisor, log, events, reaches, movesOnFrom };
}

function startsLogged({ paths }: TestBridge) {
  const starts = readLog(paths.logsDir).filter(({ msg }) => msg === "Daemon ready");
  return starts.map(({ version }) => version);
}

test("two windows share one daemon through a crash, catch up, and respect a stop", async () => {
  const bridge = testBridge();
  const agent = soleAgent(bridge, "one");
  const windows = [openWindow(bridge), openWindow(bridge)];
  const client = await windows[0].supervisor.ensureRunning();
  await windows[1].reaches({ state: "connected" });
  await client.call(threads.send, { thread: "a", text: script({ hold: "for ever" }) });
  await agent.holding("for ever");

  const pid = bridge.daemonPid()!;
  await bridge.kill();
  for (const { movesOnFrom, events } of windows) {
    await movesOnFrom(pid);
    // The new daemon ended this turn before any client could connect.
    expect(events.filter(({ payload }) => payload.type === "turn_ended")).toHaveLength(1);
    const ids = events.flatMap(({ id }) => id ?? []);
    expect(ids).toEqual(ids.map((_, index) => index + 1));
  }

  await windows[0].supervisor.stop();
  windows.push(openWindow(bridge));
  for (const { reaches } of windows) await reaches({ state: "stopped" });
  expect(startsLogged(bridge)).toHaveLength(2);

  await windows[1].supervisor.ensureRunning();
  for (const { reaches } of windows) await reaches({ state: "connected" });
});

test("a frozen daemon is replaced, whether a window was connected to it or finds it so", async () => {
  const bridge = testBridge();
  await bridge.connect();
  const first = bridge.daemonPid()!;
  process.kill(first, "SIGSTOP");
  const window = openWindow(bridge, { tickMs: 300 });
  await window.movesOnFrom(first);

  const second = bridge.daemonPid()!;
  process.kill(second, "SIGSTOP");
  await window.movesOnFrom(second);
  expect([first, second].filter(isRunning)).toEqual([]);
  expect(wasStoppedDeliberately(bridge.paths)).toBe(false);
});

test("the watchdog lets a slow answer pass", async () => {
  const reports: string[] = [];
  const watchdog = new Watchdog((message) => reports.push(message));
  const nobody = { pid: 2 ** 22 + 1, identity: "gone" };
  const answerAfter = (ticks: number) =>
    watchdog.watch(nobody, async () => {
      for (let tick = 0; tick < ticks; tick++) watchdog.tick();
    });
  await answerAfter(14);
  await answerAfter(14);
  expect(reports).toEqual([]);
  await answerAfter(20);
  expect(reports).toHaveLength(1);
});

test("a daemon that keeps dying gets longer waits, then none, until the user starts it", async () => {
  const bridge = testBridge();
  const broken = installationOf(bridge.home, "0.1.0");
  writeFileSync(join(broken, "dist", "daemon.js"), "process.exit(3)");
  const window = openWindow(bridge, { env: { AGENT_BRIDGE_ROOT: broken }, tickMs: 40 });
  await window.reaches({ state: "failed", reason: expect.stringContaining("5 times") });
  const waits = window.log.flatMap((line) => /again in (\d+) ms/.exec(line)?.[1] ?? []);
  expect(waits.map(Number)).toEqual([10, 20, 40, 80, 160]);
  await expect(window.supervisor.ensureRunning()).rejects.toThrow("exit code 3");
});

test("a bad configuration is reported at once, and not retried", async () => {
  const window = openWindow(testBridge({ config: "agnets: {}" }));
  await window.reaches({ state: "failed", reason: expect.stringContaining("agnets") });
  expect(window.log.join()).not.toContain("again");
});

test("newer windows replace an older daemon once, after its turn; an older one never does", async () => {
  const bridge = testBridge();
  const agent = soleAgent(bridge, "one");
  const [older, newer] = ["0.0.9", "0.10.0"].map((name) => installationOf(bridge.home, name));
  delete bridge.env.AGENT_BRIDGE_ROOT;
  await bridge.cli(["start"], { root: older });
  const from = (root: string) => openWindow(bridge, { env: { AGENT_BRIDGE_ROOT: root } });
  const oldWindow = from(older);
  const client = await oldWindow.supervisor.ensureRunning();
  const turn = await client.call(threads.send, { thread: "a", text: script({ hold: "turn" }) });
  await agent.holding("turn");

  const windows = [oldWindow, from(newer), from(newer)];
  for (const { reaches } of windows) {
    await reaches({ version: "0.0.9", restartDeadline: expect.any(Number) });
  }
  agent.release("turn");
  for (const { reaches } of windows) await reaches({ version: "0.10.0", restartDeadline: null });
  const next = await oldWindow.supervisor.ensureRunning();
  expect((await next.call(threads.turn, { turn: turn.id })).status).toBe("completed");
  expect(startsLogged(bridge)).toEqual(["0.0.9", "0.10.0"]);
});
