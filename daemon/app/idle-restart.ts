// Node keeps much of the memory that work once took. Where a service sees to it that a daemon runs
// again, the daemon gives that memory back by restarting, at a moment when nobody can tell.
import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { launcherServes } from "../client/kept-paths";
import type { StartMode } from "../client/spawn-daemon";
import { applyEnvFile } from "../config/env-file";
import type { Clock } from "../host/clock";
import type { Environment } from "../host/paths";
import { readInstallRecord } from "../install/record";
import type { Host } from "./area";
import type { Areas } from "./areas";
import type { Daemon } from "./daemon";

export const IDLE_CHECK_MS = 15_000;
/** For a turn that was on its way at the moment of the check. */
const WAIT_MS = 30 * 60_000;

interface Start {
  mode: StartMode;
  /** What the next daemon will be given too, before it reads the .env. */
  starterEnv: Environment;
  clock: Clock;
}

export function restartWhenIdle(host: Host, areas: Areas, daemon: Daemon, start: Start): void {
  const { mode, starterEnv, clock } = start;
  const startedAt = clock.awakeMs();

  function isIdle(): boolean {
    // Or else a start that itself runs a command would be followed by the next at once.
    const isYoung = clock.awakeMs() - startedAt < host.config.current().sessions.idle_timeout_ms;
    return !isYoung && areas.processes.hasEndedAll && !daemon.hasClients;
  }

  /** The service stands by while a daemon runs that a command or an editor has started. */
  function hasService(): boolean {
    if (mode === "service") return true;
    if (mode === "foreground" || !launcherServes(host.paths)) return false;
    return existsSync(readInstallRecord(host.paths.home)?.serviceFile ?? "");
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

  function isNeeded(): boolean {
    return areas.inOrder.some((area) => area.needsThisDaemon?.());
  }

  function check(): void {
    if (isIdle() && hasService() && wouldStartAlike() && !isNeeded()) {
      host.log.info("The daemon is idle, and starts afresh to give back its memory");
      daemon.restart.begin(WAIT_MS);
    } else {
      clock.after(IDLE_CHECK_MS, check);
    }
  }

  clock.after(IDLE_CHECK_MS, check);
}
