import { setTimeout as delay } from "node:timers/promises";
import { connectToDaemon, type DaemonClient } from "../../daemon/client/client";
import { lockHolder } from "../../daemon/client/daemon-lock";
import { chooseInstallation, isNewer, versionOf } from "../../daemon/client/installation";
import { offerToLauncher } from "../../daemon/client/kept-program";
import { ensureDaemon, stopDaemon } from "../../daemon/client/launcher";
import { RestartBudget } from "../../daemon/client/restart-budget";
import { messageOf } from "../../daemon/host/errors";
import type { Environment, Paths } from "../../daemon/host/paths";
import { readyDaemon, wasStoppedDeliberately } from "../../daemon/host/state-folder";
import { daemonMethods } from "../../daemon/protocol/daemon-api";
import { BridgeError } from "../../daemon/protocol/errors";
import type { BridgeEvent } from "../../daemon/protocol/events";
import type { Log } from "../ui/log";
import { Watchdog } from "./watchdog";

/** How long a restarting daemon's own successor gets to take over, in ticks. */
const HANDOVER_TICKS = 3;
const HANDOVER_POLL_MS = 50;

export type Standing =
  | { state: "connecting" | "stopped" }
  | { state: "failed"; reason: string }
  | { state: "connected"; pid: number; version: string; restartDeadline: number | null };

export interface SupervisorOptions {
  paths: Paths;
  env: Environment;
  /** The beat of the watchdog, and the measure of every wait. */
  tickMs: number;
  log: Log;
  onStanding(standing: Standing): void;
  onEvent(event: BridgeEvent): void;
}

/** Keeps one window connected to the daemon, which all windows share. It knows no editor. */
export class Supervisor {
  standing: Standing = { state: "connecting" };
  /** Pending while it connects. Undefined while the daemon is stopped or has failed. */
  client: Promise<DaemonClient> | undefined;

  private readonly watchdog: Watchdog;
  private readonly disposal = new AbortController();
  private restarts = new RestartBudget();
  private lastEventId: number | undefined;
  private lastTriedPid: number | undefined;
  /** Each is asked once, in case its successor turns out to be no newer. */
  private readonly replacedVersions = new Set<string>();
  private userStart: Promise<unknown> | undefined;
  private ticker: NodeJS.Timeout | undefined;

  constructor(private readonly options: SupervisorOptions) {
    this.watchdog = new Watchdog(options.log.error);
  }

  /** Returns at once. The daemon is started unless the user has stopped it. */
  attach(): void {
    this.ticker = setInterval(() => this.tick(), this.options.tickMs);
    void this.connect(() => this.keepTrying());
  }

  /** For what the user has just asked for: it starts even a stopped daemon, but resumes nothing. */
  async ensureRunning(): Promise<DaemonClient> {
    const current = await this.client?.catch(() => undefined);
    if (current) return current;
    this.restarts = new RestartBudget();
    const start = this.connect(() => this.open("background"));
    this.userStart = start;
    return start;
  }

  async stop(): Promise<void> {
    await this.userStart?.catch(() => undefined);
    await stopDaemon(this.options.paths);
    if (!this.client) this.enter({ state: "stopped" });
  }

  async restart(waitMs?: number): Promise<void> {
    const installation = chooseInstallation(this.options.paths, this.options.env);
    const client = await this.ensureRunning();
    await client.call(daemonMethods.restart, { installation, waitMs });
  }

  dispose(): void {
    this.disposal.abort();
    clearInterval(this.ticker);
    this.client?.then((client) => client.close()).catch(() => undefined);
  }

  /** Callers share one attempt. Its failure is logged here, so only those who care await it. */
  private connect(open: () => Promise<DaemonClient>): Promise<DaemonClient> {
    if (this.client) return this.client;
    this.client = Promise.resolve().then(open);
    this.client.catch((error: unknown) => {
      this.client = undefined;
      if (error instanceof Stopped) this.enter({ state: "stopped" });
      else this.enter({ state: "failed", reason: messageOf(error) });
    });
    this.enter({ state: "connecting" });
    return this.client;
  }

  private async keepTrying(): Promise<DaemonClient> {
    for (;;) {
      this.yieldToStop();
      try {
        return await this.open("supervised");
      } catch (error) {
        const needsTheUser = error instanceof BridgeError && error.code !== "daemon_unavailable";
        if (needsTheUser) throw error;
        await this.backOff(messageOf(error));
      }
    }
  }

  private yieldToStop(): void {
    this.disposal.signal.throwIfAborted();
    if (wasStoppedDeliberately(this.options.paths)) throw new Stopped();
  }

  /** Waits twice as long each time, and throws once the budget is spent. */
  private async backOff(reason: string): Promise<void> {
    this.yieldToStop();
    this.options.log.warn(reason);
    const waitMs = (this.options.tickMs / 4) * 2 ** (this.restarts.spend() - 1);
    this.options.log.info(`Starting the daemon again in ${waitMs} ms.`);
    await delay(waitMs, undefined, { signal: this.disposal.signal });
  }

  private async open(mode: "background" | "supervised"): Promise<DaemonClient> {
    const { paths, env } = this.options;
    if (readyDaemon(paths)) await offerToLauncher(paths, env);
    else (await ensureDaemon(paths, env, mode)).close();
    return this.join();
  }

  private join(): Promise<DaemonClient> {
    const daemon = readyDaemon(this.options.paths);
    this.lastTriedPid = daemon?.pid;
    return this.watchdog.watch(daemon, async () => {
      // With no time limit: the watchdog decides when silence is a hang.
      const client = await connectToDaemon(this.options.paths, 0);
      try {
        await this.catchUp(client);
        this.enter({ state: "connected", ...(await client.call(daemonMethods.ping, {})) });
      } catch (error) {
        client.close();
        throw error;
      }
      client.onClose(() => this.reconnect());
      this.replaceIfOlder(client);
      return client;
    });
  }

  /** First replays what happened while this window was not connected. */
  private async catchUp(client: DaemonClient): Promise<void> {
    let newestId = 0;
    const { latestId } = await client.subscribe({ after: this.lastEventId }, (event) => {
      if (event.id !== null) this.lastEventId = newestId = event.id;
      if (event.topic === "daemon" && this.standing.state === "connected") {
        this.enter({ ...this.standing, restartDeadline: event.payload.deadline });
      }
      this.options.onEvent(event);
    });
    this.lastEventId = Math.max(latestId, newestId);
  }

  private replaceIfOlder(client: DaemonClient): void {
    const { paths, env, log } = this.options;
    if (this.standing.state !== "connected") return;
    const { version } = this.standing;
    const installation = chooseInstallation(paths, env);
    if (!isNewer(versionOf(installation), version) || this.replacedVersions.has(version)) return;
    this.replacedVersions.add(version);
    log.info(`Replacing daemon ${version} with the one in ${installation}.`);
    client.call(daemonMethods.restart, { installation }).catch((error: unknown) => {
      log.warn(`The older daemon keeps running. ${messageOf(error)}`);
    });
  }

  private reconnect(): void {
    const last = this.standing;
    this.client = undefined;
    void this.connect(async () => {
      const wasPlanned = last.state === "connected" && last.restartDeadline !== null;
      if (wasPlanned) await this.awaitSuccessor(last.pid);
      else await this.backOff("The connection to the daemon was lost.");
      return this.keepTrying();
    });
  }

  private async awaitSuccessor(oldPid: number): Promise<void> {
    const { paths, tickMs } = this.options;
    const deadline = AbortSignal.timeout(HANDOVER_TICKS * tickMs);
    while (!deadline.aborted && (lockHolder(paths)?.pid ?? oldPid) === oldPid) {
      this.yieldToStop();
      await delay(HANDOVER_POLL_MS);
    }
  }

  private tick(): void {
    this.watchdog.tick();
    const { paths } = this.options;
    const { client, standing } = this;
    if (!client) {
      // The command line or another window may start it.
      const pid = readyDaemon(paths)?.pid;
      if (pid !== undefined && pid !== this.lastTriedPid) void this.connect(() => this.join());
    } else if (standing.state === "connected" && this.watchdog.isIdle) {
      const ping = async () => (await client).call(daemonMethods.ping, {});
      // It fails only with the connection, and that is handled where it closes.
      this.watchdog.watch(readyDaemon(paths), ping).catch(() => undefined);
    }
  }

  private enter(standing: Standing): void {
    if (this.disposal.signal.aborted) return;
    this.standing = standing;
    if (standing.state === "failed") this.options.log.error(standing.reason);
    else this.options.log.info(`Daemon: ${JSON.stringify(standing)}`);
    this.options.onStanding(standing);
  }
}

class Stopped extends BridgeError {
  constructor() {
    super("daemon_unavailable", 'The daemon was stopped. Use "Agent Bridge: Start Daemon".');
  }
}
