import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { systemClock } from "../../host/clock";
import { signalTree } from "../../host/signal-tree";
import type { Output } from "./output";
import type { Launch } from "./policy";

const LAST_OUTPUT_WAIT_MS = 5000;

/**
 * Starts the command only when told that it is on record, and ends its whole group when the
 * daemon's end of the pipe closes, however the daemon died.
 */
const TETHER = `
read go || exit 1
exec 3<&0 </dev/null 2>&1
(read gone <&3; kill -KILL 0) >/dev/null 2>&1 &
exec "$@" 3<&-
`;

/** The part of the process ledger that commands need. */
export interface Ledger {
  open(label: string): Promise<{
    env: Record<string, string>;
    add(pid: number): Promise<void>;
    end(): Promise<void>;
  }>;
}

export interface Ending {
  outcome: "exited" | "timed_out" | "aborted";
  /** Null unless it exited. 128 plus the number if a signal ended it. */
  exitCode: number | null;
}

export interface Supervision {
  cwd: string;
  timeoutMs: number;
  signal?: AbortSignal;
  output: Output;
}

/** Resolves once the command, and all that it started, are gone. */
export async function supervise(ledger: Ledger, launch: Launch, run: Supervision): Promise<Ending> {
  const family = await ledger.open(`command in ${run.cwd}`);
  const child = spawn("/bin/sh", ["-c", TETHER, "sh", ...launch.argv], {
    cwd: run.cwd,
    env: { ...launch.env, ...family.env },
    detached: true,
    stdio: ["pipe", "pipe", "ignore"],
  });
  const drained = new Promise((resolve) => child.once("close", resolve));
  let cancelTimer: (() => void) | undefined;
  let abort: () => void = () => undefined;
  try {
    await once(child, "spawn");
    child.stdout.on("data", (chunk: Buffer) => run.output.add(chunk));
    child.stdin.on("error", () => undefined);
    const ending = new Promise<Ending>((resolve) => {
      child.once("exit", (code, signal) => {
        resolve({ outcome: "exited", exitCode: signal ? 128 + constants.signals[signal] : code });
      });
      const timeOut = () => resolve({ outcome: "timed_out", exitCode: null });
      cancelTimer = systemClock.after(run.timeoutMs, timeOut);
      abort = () => resolve({ outcome: "aborted", exitCode: null });
      run.signal?.addEventListener("abort", abort);
    });
    if (child.pid) await family.add(child.pid);
    if (run.signal?.aborted) abort();
    else child.stdin.write("go\n");
    return await ending;
  } finally {
    cancelTimer?.();
    run.signal?.removeEventListener("abort", abort);
    if (child.pid) signalTree(child.pid, "SIGKILL");
    await family.end();
    await Promise.race([drained, delay(LAST_OUTPUT_WAIT_MS, undefined, { ref: false })]);
    child.stdout.destroy();
  }
}
