import * as vscode from "vscode";
import { connectToDaemon, type DaemonClient } from "../daemon/protocol/client";
import { daemonMethods } from "../daemon/protocol/daemon-api";
import { BridgeError, messageOf } from "../daemon/protocol/errors";
import type { BridgeEvent } from "../daemon/protocol/events";
import { ensureDaemon, stopDaemon, wasStoppedDeliberately } from "../daemon/protocol/launcher";
import type { Method, ParamsOf, ResultOf } from "../daemon/protocol/method";
import { resolvePaths } from "../daemon/protocol/paths";
import { plainText } from "../daemon/protocol/plain-text";
import { RestartBudget } from "../daemon/protocol/restart-budget";
import { readyDaemon } from "../daemon/protocol/state-folder";
import { setContext } from "./commands";

export type Caller = Pick<DaemonClient, "call">;
export type LinkState = "connecting" | "connected" | "stopped" | "failed";

const LOOK_FOR_DAEMON_MS = 2000;

/** This window's connection to the daemon, which all windows share and which outlives them. */
export class DaemonLink {
  private readonly stateChanges = new vscode.EventEmitter<LinkState>();
  /** Events are not replayed: after "connected", read the state again. */
  readonly onDidChangeState = this.stateChanges.event;
  private readonly events = new vscode.EventEmitter<BridgeEvent>();
  readonly onEvent = this.events.event;

  state: LinkState = "connecting";
  private readonly paths = resolvePaths();
  private readonly restarts = new RestartBudget();
  private client: Promise<DaemonClient> | undefined;
  private lookout: NodeJS.Timeout | undefined;

  constructor(private readonly log: vscode.LogOutputChannel) {}

  /** Returns at once. The daemon is started unless the user has stopped it. */
  attach(): void {
    this.lookout = setInterval(() => this.joinIfRunning(), LOOK_FOR_DAEMON_MS);
    if (wasStoppedDeliberately(this.paths)) this.setState("stopped");
    else void this.connect(() => ensureDaemon(this.paths));
  }

  /** For what the user has just asked for: it starts even a stopped daemon, but resumes nothing. */
  async ensureRunning(): Promise<void> {
    await this.connect(() => ensureDaemon(this.paths));
  }

  async start(): Promise<void> {
    await this.ensureRunning();
    await this.call(daemonMethods.resume, {});
  }

  async stop(): Promise<void> {
    await this.client?.catch(() => undefined);
    await stopDaemon(this.paths);
    if (!this.client) this.setState("stopped");
  }

  async call<M extends Method>(method: M, params: ParamsOf<M>): Promise<ResultOf<M>> {
    if (!this.client) {
      const message = 'The daemon is not running. Use "Agent Bridge: Start Daemon".';
      throw new BridgeError("daemon_unavailable", message);
    }
    return (await this.client).call(method, params);
  }

  dispose(): void {
    clearInterval(this.lookout);
    this.client?.then((client) => client.close()).catch(() => undefined);
    this.stateChanges.dispose();
    this.events.dispose();
  }

  /** Callers share one attempt. Its failure is logged here, so only those who care await it. */
  private connect(open: () => Promise<DaemonClient>): Promise<DaemonClient> {
    if (this.client) return this.client;
    this.setState("connecting");
    this.client = this.listenTo(open);
    this.client.then(
      () => this.setState("connected"),
      (error: unknown) => {
        this.client = undefined;
        this.log.error(plainText(messageOf(error)));
        this.setState("failed");
      },
    );
    return this.client;
  }

  private async listenTo(open: () => Promise<DaemonClient>): Promise<DaemonClient> {
    const client = await open();
    try {
      await client.subscribe({}, (event) => this.events.fire(event));
    } catch (error) {
      client.close();
      throw error;
    }
    client.onClose(() => this.reconnect());
    return client;
  }

  private reconnect(): void {
    this.client = undefined;
    if (wasStoppedDeliberately(this.paths)) {
      this.setState("stopped");
      return;
    }
    void this.connect(() => {
      this.restarts.spend();
      return ensureDaemon(this.paths);
    });
  }

  /** The CLI or another window may start the daemon. */
  private joinIfRunning(): void {
    if (!this.client && readyDaemon(this.paths))
      void this.connect(() => connectToDaemon(this.paths));
  }

  private setState(state: LinkState): void {
    this.state = state;
    this.log.info(`Daemon: ${state}`);
    setContext("daemon", state);
    this.stateChanges.fire(state);
  }
}
