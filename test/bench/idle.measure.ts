import { spawn } from "node:child_process";
import { setTimeout as delay } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { preparedChat } from "../support/mattermost/rig";
import { realBridge } from "../support/real-bridge";
import { Asker, instantAnswers } from "./support/chat";
import { megabytes, percent } from "./support/figures";
import { ENGINE, measureOnEachEngine, report, sized } from "./support/run";
import { cpuMs, processesIn, pss, rss } from "./support/usage";

const SETTLE_MS = sized({ full: 10_000, small: 2000, smoke: 0 });
/** It ends after the first heartbeat and health check, which come every 30 s. */
const WATCH_MS = sized({ full: 22_000, small: 5000, smoke: 100 });

/** With no config for them, it finds all three agents. */
async function connectedDaemon() {
  const { bridge } = await realBridge(instantAnswers);
  const config = { agents: undefined };
  const rig = await preparedChat({ bridge, config, mattermost: { default_agent: "claude" } });
  return rig.connect();
}

measureOnEachEngine("idle", async () => {
  const bareNode = spawn(process.execPath, ["-e", "setInterval(() => {}, 1e6)"], { env: {} });
  onTestFinished(() => void bareNode.kill());
  const unused = await connectedDaemon();
  const used = await connectedDaemon();
  await new Asker(used).ask();
  await delay(SETTLE_MS);

  const { daemon, workers, agents } = processesIn(used.bridge);
  const groups = Object.entries({
    "Floor: Node with an empty script": [bareNode.pid!],
    "Daemon, connected": [unused.bridge.daemonPid()!],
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
