import { type ChildProcess, spawn } from "node:child_process";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { keptPaths } from "../../daemon/client/kept-paths";
import { readyDaemon } from "../../daemon/host/state-folder";
import { launcherScript } from "../../daemon/install/launcher-script";
import { serviceCommand } from "../../daemon/install/service/steps";
import { eventually, PROJECT_ROOT, type TestBridge } from "../support/daemon";
import { writeFiles } from "../support/git-repository";
import { type ChatRig, preparedChat } from "../support/mattermost/rig";
import { processesOf } from "../support/processes";
import { realBridge } from "../support/real-bridge";
import { Asker, instantAnswers } from "./support/chat";
import { megabytes, percent } from "./support/figures";
import { ENGINE, measureOnEachEngine, report, sized } from "./support/run";
import { cpuMs, processesIn, pss, rss } from "./support/usage";

const SETTLE_MS = sized({ full: 10_000, small: 2000, smoke: 0 });
/** It ends after the first heartbeat and health check, which come every 30 s. */
const WATCH_MS = sized({ full: 22_000, small: 5000, smoke: 100 });
const RESTED_WITHIN_MS = 120_000;

/** Starts the very command that the service's unit holds. */
function runService({ home, env }: TestBridge): ChildProcess {
  const kept = keptPaths(home);
  writeFiles(kept.folder, { launcher: launcherScript(home, {}, {}) });
  const [program, ...args] = serviceCommand(kept.launcher);
  return spawn(program, args, { env, stdio: "ignore" });
}

function runInForeground({ env }: TestBridge): ChildProcess {
  const args = [join(PROJECT_ROOT, "dist/cli.js"), "start", "--foreground"];
  return spawn(process.execPath, args, { env, stdio: "ignore" });
}

async function startWith(start: (bridge: TestBridge) => ChildProcess, bridge: TestBridge) {
  const child = start(bridge);
  onTestFinished(() => void child.kill());
  await eventually(() => expect(readyDaemon(bridge.paths)).toBeDefined());
}

/** With no config for them, it finds all three agents. */
async function connectedDaemon(start?: (bridge: TestBridge) => ChildProcess, settings = {}) {
  const { bridge } = await realBridge(instantAnswers);
  const config = { agents: undefined, ...settings };
  const rig = await preparedChat({ bridge, config, mattermost: { default_agent: "claude" } });
  if (start) await startWith(start, bridge);
  return rig.connect();
}

/** It has answered in chat and made a run, and has then been left alone until it rested. */
async function usedService() {
  const rig = await connectedDaemon(runService, { sessions: { idle_timeout_ms: 1000 } });
  const { bridge, client } = rig;
  await new Asker(rig).ask();
  expect((await bridge.cli(["demo"])).exitCode).toBe(0);
  client.close();

  // The manager's part.
  await eventually(() => expect(processesOf(bridge.home)).toEqual([]), RESTED_WITHIN_MS);
  await startWith(runService, bridge);
  return rig.connect();
}

measureOnEachEngine("idle", async () => {
  const rested = sized({ full: true, small: true, smoke: false }) ? await usedService() : undefined;
  const bareNode = spawn(process.execPath, ["-e", "setInterval(() => {}, 1e6)"], { env: {} });
  onTestFinished(() => void bareNode.kill());
  const unused = await connectedDaemon();
  const service = await connectedDaemon(runService);
  const foreground = await connectedDaemon(runInForeground);
  const used = await connectedDaemon();
  await new Asker(used).ask();
  await delay(SETTLE_MS);

  const { daemon, workers, agents } = processesIn(used.bridge);
  const allOf = ({ bridge }: ChatRig) => processesOf(bridge.home).map(({ pid }) => pid);
  const groups = Object.entries({
    "Floor: Node with an empty script": [bareNode.pid!],
    "Daemon, connected": [unused.bridge.daemonPid()!],
    [`Run as a service: all processes (${allOf(service).length})`]: allOf(service),
    ...(rested && { "…after a chat turn, a run and a rest": allOf(rested) }),
    [`start --foreground: all processes (${allOf(foreground).length})`]: allOf(foreground),
    "After one Claude Code turn: daemon": [daemon],
    "…its worker": workers,
    [`…${agents.length} Claude Code processes`]: agents,
  }).map(([name, pids]) => ({ name, pids, cpuBefore: cpuMs(...pids) }));
  await delay(WATCH_MS);

  for (const { name, pids, cpuBefore } of groups) {
    report("Idle", {
      Processes: name,
      Engine: ENGINE,
      RSS: megabytes(rss(...pids)),
      PSS: megabytes(pss(...pids)),
      "CPU, of one core": percent(Math.max(0, cpuMs(...pids) - cpuBefore) / WATCH_MS),
    });
  }
});
