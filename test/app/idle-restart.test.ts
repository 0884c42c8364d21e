import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createAreas } from "../../daemon/app/areas";
import { Daemon } from "../../daemon/app/daemon";
import { IDLE_CHECK_MS, restartWhenIdle } from "../../daemon/app/idle-restart";
import { connectToDaemon } from "../../daemon/client/client";
import { acquireLock, releaseLock } from "../../daemon/client/daemon-lock";
import { keptPaths } from "../../daemon/client/kept-paths";
import type { StartMode } from "../../daemon/client/spawn-daemon";
import { applyEnvFile } from "../../daemon/config/env-file";
import { bridgeFolders, writeInstallRecord } from "../../daemon/install/record";
import { daemonMethods } from "../../daemon/protocol/daemon-api";
import { ManualClock } from "../support/manual-clock";
import { eventually, testBridge } from "../support/daemon";
import { hostIn } from "../support/host";

const IDLE_TIMEOUT_MS = 15 * 60_000;
const AGENT = { runtime: "worker", command: "never-started", access: "ask" };
const WITH_CHAT = { agents: { one: AGENT }, mattermost: { url: "http://127.0.0.1:1" } };

async function startDaemon(mode: StartMode = "service") {
  const bridge = testBridge({ config: { agents: { one: AGENT } } });
  const { paths } = bridge;
  const env = { ...bridge.env };
  applyEnvFile(paths, env);
  const host = await hostIn({ paths, env });
  const areas = createAreas(host);
  const daemon = new Daemon(host, areas, "token", () => undefined);
  const lock = acquireLock(paths);
  await daemon.start(lock.holder);
  onTestFinished(async () => {
    await daemon.stop({ deliberate: false });
    releaseLock(paths);
  });

  const clock = new ManualClock();
  restartWhenIdle(host, areas, daemon, { mode, starterEnv: bridge.env, clock });
  return {
    bridge,
    config: host.config,
    daemon,
    startWork: () => areas.processes.open("work"),
    restartsWithin(ms: number): boolean {
      clock.advance(ms);
      return daemon.restart.deadline !== null;
    },
  };
}

test("a service starts afresh only once it has worked, and no process or client is left", async () => {
  const { bridge, daemon, startWork, restartsWithin } = await startDaemon();
  expect(restartsWithin(2 * IDLE_TIMEOUT_MS)).toBe(false);
  const work = await startWork();
  expect(restartsWithin(IDLE_CHECK_MS)).toBe(false);

  const client = await connectToDaemon(bridge.paths);
  await work.end();
  expect(restartsWithin(IDLE_CHECK_MS)).toBe(false);

  client.close();
  await eventually(() => expect(daemon.hasClients).toBe(false));
  expect(restartsWithin(IDLE_CHECK_MS)).toBe(true);
  await daemon.restart.whenDue;
});

test("a client that connects just after an edit of the config is served by the new one", async () => {
  const { bridge, config } = await startDaemon();
  bridge.writeConfig({ agents: { one: AGENT }, retention: { cache_days: 3 } });
  const client = await connectToDaemon(bridge.paths);
  await client.call(daemonMethods.ping, {});
  client.close();
  expect(config.current().retention.cache_days).toBe(3);
});

test("work that is over at once does not make it start again and again", async () => {
  const { startWork, restartsWithin } = await startDaemon();
  await (await startWork()).end();
  expect(restartsWithin(IDLE_TIMEOUT_MS - 1)).toBe(false);
  expect(restartsWithin(IDLE_CHECK_MS)).toBe(true);
});

test.for([
  ["background", true],
  ["foreground", false],
] as const)(
  "started in the %s, whether it does so once a service stands by: %s",
  async ([mode, restarts]) => {
    const { bridge, startWork, restartsWithin } = await startDaemon(mode);
    await (await startWork()).end();
    const serviceFile = join(bridge.home, "agent-bridge.service");
    const folders = bridgeFolders(bridge.paths, bridge.env);
    mkdirSync(keptPaths(bridge.home).folder, { recursive: true });
    writeInstallRecord(bridge.home, { folders, clients: [], createdFolders: [], serviceFile });
    expect(restartsWithin(2 * IDLE_TIMEOUT_MS)).toBe(false);

    writeFileSync(serviceFile, "");
    expect(restartsWithin(IDLE_CHECK_MS)).toBe(restarts);
  },
);

test.for([
  ["a mistake in the config", "configFile", "agents: ["],
  ["a mistake in the .env", "envFile", "no equals sign"],
  ["a new variable", "envFile", "NAME=value"],
  ["a chat server that is not connected yet", "configFile", JSON.stringify(WITH_CHAT)],
  ["more access", "configFile", JSON.stringify({ agents: { one: { ...AGENT, access: "full" } } })],
] as const)("it stays as it is over %s, until that is undone", async ([, file, text]) => {
  const { bridge, startWork, restartsWithin } = await startDaemon();
  await (await startWork()).end();
  writeFileSync(bridge.paths[file], text);
  expect(restartsWithin(2 * IDLE_TIMEOUT_MS)).toBe(false);

  bridge.writeConfig({ agents: { one: AGENT } });
  writeFileSync(bridge.paths.envFile, "");
  expect(restartsWithin(IDLE_CHECK_MS)).toBe(true);
});
