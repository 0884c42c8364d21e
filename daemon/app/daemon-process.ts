import { randomBytes } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { ConfigFile } from "../config/config-file";
import { applyEnvFile, isEnvFileShared } from "../config/env-file";
import type { ConfigSource } from "../config/schema";
import { systemClock } from "../host/clock";
import { type LogFile, openLog } from "../host/log-file";
import { secretValues } from "../host/secrets";
import { acquireLock, hasLostLock, lockHolder, releaseLock } from "../client/daemon-lock";
import { BridgeError } from "../protocol/errors";
import { offerToLauncher } from "../client/kept-program";
import type { Paths } from "../host/paths";
import { pruneProgramCopies } from "../client/program-copy";
import { RESTART_EXIT_CODE, spawnDaemon, type StartMode, tellHost } from "../client/spawn-daemon";
import {
  markStoppedDeliberately,
  prepareStateFolder,
  wasStoppedDeliberately,
  writePrivateFile,
} from "../host/state-folder";
import { EventLog } from "../store/event-log";
import { openStore } from "../store/open-store";
import { adaptToMove } from "../upkeep/moved-state";
import { createAreas, stopAreas } from "./areas";
import { Daemon } from "./daemon";
import { restartWhenIdle } from "./idle-restart";

/** Below the time after which `stop` kills the daemon. */
const STOP_TIMEOUT_MS = 20_000;
const LOCK_CHECK_MS = 2000;
const HANDOVER_POLL_MS = 20;

export interface Launch {
  paths: Paths;
  programDir: string;
  installationDir: string;
  mode: StartMode;
}

/** Owns what belongs to the process as a whole: the lock, the environment, the log and the exit. */
export class DaemonProcess {
  private readonly token = randomBytes(32).toString("hex");
  /** Without the .env, so that a successor does not inherit what has since been taken out of it. */
  private readonly starterEnv = { ...process.env };
  private log: LogFile | undefined;
  private config: ConfigSource | undefined;
  private daemon: Daemon | undefined;
  private starting: Promise<void> | undefined;
  private ready = false;
  private exiting: Promise<void> | undefined;
  private lockCheck: NodeJS.Timeout | undefined;

  constructor(private readonly launch: Launch) {}

  /** Resolves once clients can connect. */
  start(): Promise<void> {
    this.starting = this.open();
    return this.starting;
  }

  /** Stops whatever has been started, and ends the process. The first call decides how. */
  exit(code: number, deliberate = this.ready && wasStoppedDeliberately(this.launch.paths)) {
    this.exiting ??= this.shutDown(deliberate).then((isClean) => {
      if (code !== RESTART_EXIT_CODE || !isClean || !this.leaveToHost()) process.exit(code);
    });
    return this.exiting;
  }

  logError(err: unknown, message: string): void {
    this.log?.logger.error({ err }, message);
  }

  /** Its starter shows its log, and starts the next daemon. */
  private get isAttached(): boolean {
    return this.launch.mode === "foreground" || this.launch.mode === "service";
  }

  private async open(): Promise<void> {
    const { paths, programDir, installationDir, mode } = this.launch;
    prepareStateFolder(paths);
    while (mode === "successor" && lockHolder(paths)?.pid === process.ppid) {
      await delay(HANDOVER_POLL_MS);
    }
    const { acquired, holder } = acquireLock(paths);
    if (!acquired) {
      const message = `A daemon (pid ${holder.pid}) already serves ${paths.stateDir}. End it with \`agent-bridge stop\`.`;
      throw new BridgeError("conflict", message);
    }

    if ((mode === "supervised" || mode === "successor") && wasStoppedDeliberately(paths)) {
      throw new BridgeError("daemon_unavailable", "The daemon was stopped, and stays stopped.");
    }

    // With no orderly stop, since whatever is at these paths now may be another daemon's.
    this.lockCheck = setInterval(
      () => hasLostLock(paths, holder) && process.exit(1),
      LOCK_CHECK_MS,
    ).unref();

    const fromFile = applyEnvFile(paths, process.env);
    this.log = this.openLog(Object.values(fromFile));
    const log = this.log.logger;
    if (isEnvFileShared(paths)) log.warn(`Other users can read ${paths.envFile}: chmod 600 it`);
    const config = (this.config = new ConfigFile(paths, process.env));

    const store = await openStore(paths.database);
    if (store.engine === "node:sqlite") writePrivateFile(paths.nodeFile, process.execPath);

    await adaptToMove(paths, store).catch((err: unknown) => {
      log.warn({ err }, "Could not adapt to the new place of the state folder");
    });

    const events = new EventLog(store);
    const env = process.env;
    const envFileNames = Object.keys(fromFile);
    const host = {
      paths,
      env,
      envFileNames,
      config,
      store,
      events,
      log,
      programDir,
      installationDir,
    };
    // The stop may have found the last daemon dead or hung, with its work not yet paused.
    if (wasStoppedDeliberately(paths))
      await stopAreas(createAreas(host), { deliberate: true }, log);
    const areas = createAreas(host);
    this.daemon = new Daemon(host, areas, this.token, () => this.stopDeliberately());
    await this.daemon.start(holder);
    this.ready = true;
    void this.daemon.restart.whenDue.then(() => this.handOver());
    restartWhenIdle(host, areas, this.daemon, {
      mode,
      starterEnv: this.starterEnv,
      clock: systemClock,
    });

    void offerToLauncher(paths, env);
    pruneProgramCopies(paths.versionsDir, programDir).catch((err: unknown) => {
      log.warn({ err }, "Old copies of the program were not removed");
    });
  }

  private openLog(envFileValues: string[]): LogFile {
    const fixed = [this.token, ...envFileValues, ...secretValues(process.env)];
    const configured = () => this.config?.current().agents.flatMap(({ env }) => secretValues(env));
    const connected = () => secretValues({ MATTERMOST_TOKEN: process.env.MATTERMOST_TOKEN });
    return openLog(this.launch.paths.logsDir, {
      secrets: () => [...fixed, ...connected(), ...(configured() ?? [])],
      echo: this.isAttached ? process.stderr : undefined,
      level: process.env.AGENT_BRIDGE_DEBUG === "1" ? "debug" : "info",
    });
  }

  private stopDeliberately(): void {
    try {
      markStoppedDeliberately(this.launch.paths);
    } catch (error) {
      this.logError(error, "The stop could not be recorded");
    }
    // After the answer has gone out.
    setImmediate(() => void this.exit(0, true));
  }

  /** It starts its successor itself, since the window that asked may have closed by now. */
  private async handOver(): Promise<void> {
    const { paths } = this.launch;
    // After the answer has gone out.
    await delay(0);
    if (this.exiting) return;
    if (this.isAttached) return this.exit(RESTART_EXIT_CODE);
    try {
      const successor = await spawnDaemon(paths, this.starterEnv, "successor");
      successor.ready.catch((error: unknown) => this.logError(error, "No successor started"));
    } catch (error) {
      this.logError(error, "No successor started");
    }
    return this.exit(0);
  }

  /** A command that has loaded the daemon goes on, and starts the successor. */
  private leaveToHost(): boolean {
    clearInterval(this.lockCheck);
    releaseLock(this.launch.paths);
    return tellHost("handOver");
  }

  /** False if something may still be at work. */
  private async shutDown(deliberate: boolean): Promise<boolean> {
    const stopped = Promise.allSettled([this.starting]).then(() =>
      this.daemon?.stop({ deliberate }),
    );
    const tooSlow = delay(STOP_TIMEOUT_MS).then(() => {
      throw new Error(`It took over ${STOP_TIMEOUT_MS / 1000} s.`);
    });
    try {
      await Promise.race([stopped, tooSlow]);
      return true;
    } catch (error) {
      this.logError(error, "The daemon did not stop cleanly");
      return false;
    } finally {
      await this.log?.close();
    }
  }
}
