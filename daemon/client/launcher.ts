import { existsSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { errnoOf } from "../host/errors";
import type { Environment, Paths } from "../host/paths";
import { isRunning, type KnownProcess } from "../host/process-identity";
import { markStoppedDeliberately, readyDaemon, wasStoppedDeliberately } from "../host/state-folder";
import { daemonMethods } from "../protocol/daemon-api";
import { BridgeError } from "../protocol/errors";
import { connectToDaemon, type DaemonClient } from "./client";
import { lockHolder } from "./daemon-lock";
import { offerToLauncher } from "./kept-program";
import { spawnDaemon, type StartMode } from "./spawn-daemon";

export { wasStoppedDeliberately };

const POLL_MS = 50;
const START_TIMEOUT_MS = 60_000;
const STOP_TIMEOUT_MS = 30_000;

/** Attaches to the state folder's daemon, and first starts one if there is none. */
export async function ensureDaemon(
  paths: Paths,
  env: Environment = process.env,
  mode: "background" | "supervised" = "background",
): Promise<DaemonClient> {
  await offerToLauncher(paths, env);
  const deadline = AbortSignal.timeout(START_TIMEOUT_MS);
  while (!deadline.aborted) {
    if (readyDaemon(paths)) {
      try {
        return await connectToDaemon(paths);
      } catch (error) {
        // Unless it has just begun to stop or been killed, waiting will not help.
        await delay(POLL_MS);
        if (readyDaemon(paths)) throw error;
      }
    } else if (lockHolder(paths)) {
      await delay(POLL_MS);
    } else {
      await startInBackground(paths, env, mode, deadline);
    }
  }
  throw new BridgeError(
    "daemon_unavailable",
    `The daemon was not ready after ${START_TIMEOUT_MS / 1000} s. See \`agent-bridge logs\`, or end it with \`agent-bridge stop\`.`,
  );
}

/**
 * Stops the daemon deliberately and waits until it has exited; one that hangs is killed.
 * Resolves to its pid, or to undefined if none was running.
 */
export async function stopDaemon(
  paths: Paths,
  timeoutMs = STOP_TIMEOUT_MS,
): Promise<number | undefined> {
  const daemon = lockHolder(paths);
  if (!daemon) {
    if (existsSync(paths.lockDir)) markStoppedDeliberately(paths);
    return undefined;
  }

  const deadline = AbortSignal.timeout(timeoutMs);
  const waitWhile = async (condition: () => boolean) => {
    while (isRunning(daemon) && condition()) await delay(POLL_MS);
  };
  // Twice: a daemon that is leaving may have a successor, and one that is starting clears the mark.
  markStoppedDeliberately(paths);
  await waitWhile(() => !readyDaemon(paths) && !deadline.aborted);
  markStoppedDeliberately(paths);
  // Not awaited: a hung daemon never answers, and the request fails when it is killed.
  const asked = askToStop(paths, daemon);
  await waitWhile(() => !deadline.aborted);
  signalIfRunning(daemon, "SIGKILL");
  await waitWhile(() => true);
  await asked;
  return daemon.pid;
}

/** Not stored as a stop. A gentler signal would need the very event loop that is stuck. */
export function killHungDaemon(daemon: KnownProcess): void {
  signalIfRunning(daemon, "SIGKILL");
}

async function startInBackground(
  paths: Paths,
  env: Environment,
  mode: StartMode,
  deadline: AbortSignal,
): Promise<void> {
  const daemon = await spawnDaemon(paths, env, mode);
  const timedOut = new Promise((resolve) => deadline.addEventListener("abort", resolve));
  try {
    await Promise.race([daemon.ready, timedOut]);
  } catch (error) {
    const anotherStarterWon = error instanceof BridgeError && error.code === "conflict";
    if (!anotherStarterWon) throw error;
  } finally {
    if (daemon.process.connected) daemon.process.disconnect();
    daemon.process.unref();
  }
}

async function askToStop(paths: Paths, daemon: KnownProcess): Promise<void> {
  let client: DaemonClient | undefined;
  try {
    if (readyDaemon(paths)?.pid !== daemon.pid) return;
    client = await connectToDaemon(paths);
    await client.call(daemonMethods.stop, {});
  } catch {
    // Its socket or token is gone. With the marker in place, it takes a signal as deliberate.
    signalIfRunning(daemon, "SIGTERM");
  } finally {
    client?.close();
  }
}

function signalIfRunning(daemon: KnownProcess, signal: NodeJS.Signals): void {
  try {
    if (isRunning(daemon)) process.kill(daemon.pid, signal);
  } catch (error) {
    if (errnoOf(error) !== "ESRCH") throw error;
  }
}
