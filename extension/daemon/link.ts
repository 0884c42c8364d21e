import * as vscode from "vscode";
import type { DaemonClient } from "../../daemon/client/client";
import { daemonMethods } from "../../daemon/protocol/daemon-api";
import { BridgeError } from "../../daemon/protocol/errors";
import type { BridgeEvent } from "../../daemon/protocol/events";
import type { Method, ParamsOf, ResultOf } from "../../daemon/protocol/method";
import { resolvePaths } from "../../daemon/host/paths";
import { setContext } from "../ui/commands";
import { withEditorProxy } from "../setup/editor-proxy";
import type { Log } from "../ui/log";
import { type Standing, Supervisor } from "./supervisor";

export type Caller = Pick<DaemonClient, "call">;
export type LinkState = Standing["state"];

const TICK_MS = 2000;

/** This window's connection to the daemon, which all windows share and which outlives them. */
export class DaemonLink {
  private readonly stateChanges = new vscode.EventEmitter<LinkState>();
  /** Missed events are replayed only if they are still kept: after "connected", read again. */
  readonly onDidChangeState = this.stateChanges.event;
  private readonly standingChanges = new vscode.EventEmitter<Standing>();
  /** Also fires when only a detail has changed, such as a restart that is pending. */
  readonly onDidChangeStanding = this.standingChanges.event;
  private readonly events = new vscode.EventEmitter<BridgeEvent>();
  readonly onEvent = this.events.event;

  state: LinkState = "connecting";
  readonly paths = resolvePaths();
  private readonly supervisor: Supervisor;

  constructor(log: Log) {
    this.supervisor = new Supervisor({
      paths: this.paths,
      env: withEditorProxy(process.env),
      tickMs: TICK_MS,
      log,
      onStanding: (standing) => this.announce(standing),
      onEvent: (event) => this.events.fire(event),
    });
  }

  get standing(): Standing {
    return this.supervisor.standing;
  }

  /** Returns at once. The daemon is started unless the user has stopped it. */
  attach(): void {
    this.supervisor.attach();
  }

  /** For what the user has just asked for: it starts even a stopped daemon, but resumes nothing. */
  async ensureRunning(): Promise<void> {
    await this.supervisor.ensureRunning();
  }

  async start(): Promise<void> {
    await this.ensureRunning();
    await this.call(daemonMethods.resume, {});
  }

  stop(): Promise<void> {
    return this.supervisor.stop();
  }

  /** Resolves once the daemon has begun to wait for its running turns. */
  restart(waitMs?: number): Promise<void> {
    return this.supervisor.restart(waitMs);
  }

  async call<M extends Method>(method: M, params: ParamsOf<M>): Promise<ResultOf<M>> {
    const { client } = this.supervisor;
    if (!client) {
      const message = 'The daemon is not running. Use "Agent Bridge: Start Daemon".';
      throw new BridgeError("daemon_unavailable", message);
    }
    return (await client).call(method, params);
  }

  dispose(): void {
    this.supervisor.dispose();
    vscode.Disposable.from(this.stateChanges, this.standingChanges, this.events).dispose();
  }

  private announce(standing: Standing): void {
    const isNewState = standing.state !== this.state;
    this.state = standing.state;
    setContext("daemon", standing.state);
    if (isNewState) this.stateChanges.fire(standing.state);
    this.standingChanges.fire(standing);
  }
}
