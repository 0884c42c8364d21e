// Node keeps much of the memory that work once took. A service is started again whenever it exits,
// so it gives that memory back by exiting, at a moment when nobody can tell.
import { isDeepStrictEqual } from "node:util";
import { applyEnvFile } from "../config/env-file";
import type { Clock } from "../host/clock";
import type { Environment } from "../host/paths";
import type { Host } from "./area";
import type { Areas } from "./areas";
import type { Daemon } from "./daemon";

export const IDLE_CHECK_MS = 15_000;
/** For a turn that was on its way at the moment of the check. */
const WAIT_MS = 30 * 60_000;

/** `starterEnv` is what the next daemon will be given, before it reads the .env. */
export function restartWhenIdle(
  host: Host,
  areas: Areas,
  daemon: Daemon,
  starterEnv: Environment,
  clock: Clock,
): void {
  const startedAt = clock.awakeMs();

  function isIdle(): boolean {
    // Or else a start that itself runs a command would be followed by the next at once.
    const isYoung = clock.awakeMs() - startedAt < host.config.current().sessions.idle_timeout_ms;
    return !isYoung && areas.processes.hasEndedAll && !daemon.hasClients;
  }

  /** A start must neither fail on a mistake, nor apply an edit that waits for the user's word. */
  function wouldStartAlike(): boolean {
    const env = { ...starterEnv };
    try {
      host.config.reload();
      applyEnvFile(host.paths, env);
    } catch {
      return false;
    }
    areas.agents.catchUpWithConfig?.();
    const hasProblem = areas.agents.status().some(({ problem }) => problem !== null);
    return !hasProblem && isDeepStrictEqual(env, { ...host.env });
  }

  function check(): void {
    if (isIdle() && wouldStartAlike()) {
      host.log.info("The service is idle, and starts afresh to give back its memory");
      daemon.restart.begin(WAIT_MS);
    } else {
      clock.after(IDLE_CHECK_MS, check);
    }
  }

  clock.after(IDLE_CHECK_MS, check);
}
