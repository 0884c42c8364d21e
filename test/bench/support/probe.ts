import { cpSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually, PROJECT_ROOT, type TestBridge } from "../../support/daemon";

/** Runs inside the daemon. What only a process can know of itself, it writes down on a signal. */
function probeSource(file: string): string {
  return `
    process.on("SIGUSR2", () => {
      const busyMs = performance.eventLoopUtilization().active;
      require("node:v8").setFlagsFromString("--expose-gc");
      require("node:vm").runInNewContext("gc")();
      const { heapUsed, external } = process.memoryUsage();
      const reading = {
        busyMs,
        busyMsAfterProbe: performance.eventLoopUtilization().active,
        liveBytes: heapUsed + external,
        handles: process.getActiveResourcesInfo().length,
      };
      require("node:fs").writeFileSync(${JSON.stringify(file)}, JSON.stringify(reading));
    });
    require("./probed-daemon.js");`;
}

export interface Reading {
  /** For how long its event loop has not been waiting for events. */
  busyMs: number;
  busyMsAfterProbe: number;
  /** The JavaScript heap and its buffers, after a full collection. */
  liveBytes: number;
  /** The timers, sockets, pipes and children that keep its event loop alive. */
  handles: number;
}

/** Call before the daemon starts. It then runs the same bundle, behind the probe. */
export function installProbe(bridge: TestBridge): () => Promise<Reading> {
  const root = join(bridge.home, "probed");
  const file = join(root, "reading.json");
  for (const name of ["dist", "package.json"]) {
    cpSync(join(PROJECT_ROOT, name), join(root, name), { recursive: true });
  }
  renameSync(join(root, "dist/daemon.js"), join(root, "dist/probed-daemon.js"));
  writeFileSync(join(root, "dist/daemon.js"), probeSource(file));
  bridge.env.AGENT_BRIDGE_ROOT = root;

  return () => {
    rmSync(file, { force: true });
    process.kill(bridge.daemonPid()!, "SIGUSR2");
    return eventually(() => JSON.parse(readFileSync(file, "utf8")));
  };
}
