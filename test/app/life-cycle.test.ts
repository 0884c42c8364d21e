import { cpSync, mkdirSync, readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connectToDaemon } from "../../daemon/client/client";
import { readLog } from "../../daemon/host/log";
import { collaborationMethods } from "../../daemon/protocol/collaboration-api";
import { daemonMethods } from "../../daemon/protocol/daemon-api";
import { stopDaemon, wasStoppedDeliberately } from "../../daemon/client/launcher";
import { readyDaemon } from "../../daemon/host/state-folder";
import { eventually, PROJECT_ROOT, testBridge, type TestBridge } from "../support/daemon";
import { isRunning, processesOf } from "../support/processes";

function stopsLogged({ paths }: TestBridge) {
  const stops = readLog(paths.logsDir).filter(({ msg }) => msg === "Daemon stopping");
  return stops.map(({ deliberate }) => deliberate);
}

test("a stop is deliberate and stored until the next start; SIGTERM is neither", async () => {
  const bridge = testBridge();
  const client = await bridge.connect();
  const { pid } = await client.call(daemonMethods.status, {});
  const markedAtClose = new Promise((resolve) =>
    client.onClose(() => resolve(wasStoppedDeliberately(bridge.paths))),
  );
  expect(await stopDaemon(bridge.paths)).toBe(pid);
  expect(isRunning(pid)).toBe(false);
  expect(await markedAtClose).toBe(true);
  await expect(connectToDaemon(bridge.paths)).rejects.toMatchObject({ code: "daemon_unavailable" });

  await bridge.connect();
  await bridge.kill("SIGTERM");
  expect(wasStoppedDeliberately(bridge.paths)).toBe(false);
  expect(stopsLogged(bridge)).toEqual([true, false]);
});

test("a stop that finds the daemon dead still pauses its work until `start`", async () => {
  const bridge = testBridge();
  await (await bridge.connect()).call(collaborationMethods.demo, {});
  await bridge.kill();
  await bridge.stop();

  const client = await bridge.connect();
  const listed = async () => (await client.call(collaborationMethods.list, {})).collaborations;
  expect(await listed()).toMatchObject([{ status: "paused" }]);
  await client.call(daemonMethods.resume, {});
  expect(await listed()).toMatchObject([{ status: "running" }]);
});

test("a start that follows at once on a stop request gets a new daemon", async () => {
  const bridge = testBridge();
  const client = await bridge.connect();
  const old = bridge.daemonPid();
  await client.call(daemonMethods.stop, {});
  expect(wasStoppedDeliberately(bridge.paths)).toBe(true);

  const { pid } = await (await bridge.connect()).call(daemonMethods.status, {});
  expect(pid).not.toBe(old);
});

test("stop reaches a daemon whose socket is gone, and kills one that hangs", async () => {
  const bridge = testBridge();
  await bridge.connect();
  rmSync(bridge.paths.socket);
  await expect(bridge.connect()).rejects.toThrow("agent-bridge stop");
  await bridge.stop();
  expect(stopsLogged(bridge)).toEqual([true]);

  await bridge.connect();
  const pid = bridge.daemonPid()!;
  process.kill(pid, "SIGSTOP");
  await stopDaemon(bridge.paths, 100);
  expect(isRunning(pid)).toBe(false);
  expect(wasStoppedDeliberately(bridge.paths)).toBe(true);
});

test("a failure to start reaches the caller with its own message", async () => {
  const bridge = testBridge({ config: "agents:\n  codex:\n    modle: x\n" });
  await expect(bridge.connect()).rejects.toMatchObject({
    code: "bad_config",
    message: `${bridge.paths.configFile}:3: agents.codex.modle: unknown key. Did you mean "model"?`,
  });

  bridge.writeConfig("");
  writeFileSync(bridge.paths.database, "not a database ".repeat(100));
  await expect(bridge.connect()).rejects.toMatchObject({ code: "bad_state_folder" });
});

test("an installation that is missing or broken is named as such", async () => {
  const bridge = testBridge();
  const root = (bridge.env.AGENT_BRIDGE_ROOT = join(bridge.home, "other"));
  await expect(bridge.connect()).rejects.toThrow(`${root} has no dist/daemon.js`);

  mkdirSync(join(root, "dist"), { recursive: true });
  writeFileSync(join(root, "dist/daemon.js"), "this is not JavaScript");
  await expect(bridge.connect()).rejects.toThrow(/exit code 1[^]*SyntaxError/);
});

test("it runs from a copy that outlives the installation, and prunes only old copies", async () => {
  const bridge = testBridge();
  const { versionsDir, stateDir } = bridge.paths;
  const root = (bridge.env.AGENT_BRIDGE_ROOT = join(bridge.home, "an extension"));
  cpSync(join(PROJECT_ROOT, "dist"), join(root, "dist"), { recursive: true });
  writeFileSync(join(bridge.home, "package.json"), '{"type":"module"}');
  const [old, recent] = ["a".repeat(16), "b".repeat(16)];
  mkdirSync(stateDir, { mode: 0o700 });
  for (const name of [old, recent, "other"])
    mkdirSync(join(versionsDir, name), { recursive: true });
  for (const name of [old, "other"]) utimesSync(join(versionsDir, name), 0, 0);

  const client = await bridge.connect();
  rmSync(root, { recursive: true });
  expect(await client.call(daemonMethods.status, {})).toMatchObject({ installation: root });
  expect(processesOf(bridge.home)).toMatchObject([
    { command: expect.stringContaining(versionsDir) },
  ]);
  await eventually(() => expect(readdirSync(versionsDir)).not.toContain(old));
  expect(readdirSync(versionsDir)).toHaveLength(3);
});

test("in the foreground it logs to standard error, and is the very process of its command", async () => {
  const bridge = testBridge();
  const starter = bridge.cli(["start", "--foreground"]);
  let stderr = "";
  starter.stderr.on("data", (chunk) => (stderr += chunk));
  await eventually(() => expect(stderr).toContain("Daemon ready"));
  const { pid } = readyDaemon(bridge.paths)!;

  expect(pid).toBe(starter.pid);
  expect((await bridge.cli(["start", "--foreground", "--json"])).stdout).toContain('"conflict"');

  starter.kill("SIGTERM");
  expect((await starter).exitCode).toBe(0);
  expect(stopsLogged(bridge)).toEqual([false]);
});
