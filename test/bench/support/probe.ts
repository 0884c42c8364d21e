import type { TestBridge } from "../../support/daemon";
import { instrument } from "./instrument";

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
    });`;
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

/** Call before the daemon starts. */
export function installProbe(bridge: TestBridge): () => Promise<Reading> {
  return instrument(bridge, probeSource);
}
