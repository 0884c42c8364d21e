import { setTimeout as delay } from "node:timers/promises";
import prettyMs from "pretty-ms";
import * as z from "zod";
import { AgentFailure } from "../host/agent-failure";
import type { Clock } from "../host/clock";
import { messageOf } from "../host/errors";
import type { Logger } from "../host/log";
import type { Method, ParamsOf, ResultOf } from "../protocol/method";
import { request } from "../client/rpc";
import type { Failure, RateLimit } from "../protocol/turn";
import { type RuntimeInfo, workerMethods, type WorkerSettings } from "../protocol/worker";
import { TOO_LATE, within } from "./countdown";
import type { ProcessFamily } from "./process-ledger";
import type { Turn } from "./turn";
import { serveWorker } from "./worker-host";
import type { WorkerProcess } from "./worker-process";

export const ANSWER_TIMEOUT_MS = 60_000;
export const PING_INTERVAL_MS = 30_000;
/** A runtime may first have to finish renewing its login. */
const SHUTDOWN_GRACE_MS = 15_000;

export interface GenerationListener {
  /** It died or hung, and was not asked to stop. */
  onLost(generation: Generation, failure: Failure): void;
  onRateLimits(limits: RateLimit[]): void;
  onChange(): void;
}

interface Parts {
  settings: WorkerSettings;
  worker: WorkerProcess;
  family: ProcessFamily;
  listener: GenerationListener;
  log: Logger;
  clock: Clock;
}

/** One worker of one agent, from its launch until all of its processes are gone. */
export class Generation {
  readonly number: number;
  readonly log: Logger;
  /** By id. A worker can speak for these only. */
  readonly turns = new Map<string, Turn>();
  /** Resolves once neither the worker nor anything that it started runs. Never rejects. */
  readonly gone: Promise<void>;
  info: RuntimeInfo | null = null;

  private state: "running" | "stopping" | "lost" = "running";
  /** Once it has exited: what every call fails with. */
  private lastWords: Failure | undefined;
  private killedBecause: string | undefined;
  private cancelPing: (() => void) | undefined;

  constructor(private readonly parts: Parts) {
    const { settings, worker, family, listener, log } = parts;
    this.number = settings.generation;
    this.log = log;
    serveWorker({ worker, family, listener, log, turns: this.turns });
    worker.connection.onError(([error]) => {
      this.kill(`wrote something other than JSON-RPC to its standard output (${error.message})`);
    });
    worker.connection.listen();
    this.gone = this.superviseUntilGone();
  }

  get isRunning(): boolean {
    return this.state === "running" && !this.killedBecause && !this.parts.worker.hasExited();
  }

  /** Resolves once its runtime answers. */
  async initialize(): Promise<void> {
    await this.parts.family.add(this.parts.worker.pid);
    const answer = await this.ask(workerMethods.initialize, this.parts.settings);
    if (!answer.ok) throw new AgentFailure(answer.failure);
    this.info = answer.info;
    this.schedulePing();
  }

  /** Rejects with an AgentFailure, whatever goes wrong. */
  async call<M extends Method>(method: M, params: ParamsOf<M>): Promise<ResultOf<M>> {
    try {
      return await request(this.parts.worker.connection, method, params);
    } catch (error) {
      if (this.lastWords) throw new AgentFailure(this.lastWords);
      const reason = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
      throw new AgentFailure(this.failure("internal", `answered ${method.name} badly: ${reason}`));
    }
  }

  /** A call with a time limit. */
  async ask<M extends Method>(method: M, params: ParamsOf<M>): Promise<ResultOf<M>> {
    const answer = await within(this.parts.clock, ANSWER_TIMEOUT_MS, this.call(method, params));
    if (answer !== TOO_LATE) return answer;
    const limit = prettyMs(ANSWER_TIMEOUT_MS);
    throw new AgentFailure(this.failure("timeout", `did not answer ${method.name} in ${limit}.`));
  }

  /** A call whose answer does not matter. */
  tell<M extends Method>(method: M, params: ParamsOf<M>): void {
    this.call(method, params).catch((error: unknown) => this.log.debug(messageOf(error)));
  }

  /** For a worker that no longer keeps the contract. It counts as a crash. */
  kill(reason: string): void {
    this.killedBecause ??= reason;
    this.parts.worker.kill();
  }

  async stop(): Promise<void> {
    if (this.state === "running") {
      this.state = "stopping";
      this.tell(workerMethods.shutdown, {});
      // A process needs real time to exit, whatever the daemon's clock says.
      const grace = delay(SHUTDOWN_GRACE_MS, undefined, { ref: false });
      await Promise.race([this.parts.worker.exited, grace]);
      this.parts.worker.kill();
    }
    await this.gone;
  }

  private async superviseUntilGone(): Promise<void> {
    const { worker, family, listener } = this.parts;
    const how = await worker.closed;
    const story = this.killedBecause ? `${this.killedBecause}, so it was ended.` : how;
    this.lastWords = this.failure("crashed", story);
    this.cancelPing?.();
    worker.connection.dispose();
    if (this.state === "running") {
      this.state = "lost";
      this.log.warn(this.lastWords.message);
      listener.onLost(this, this.lastWords);
    }
    await family.end();
  }

  private schedulePing(): void {
    if (!this.isRunning) return;
    this.cancelPing = this.parts.clock.after(PING_INTERVAL_MS, () => {
      // Even an error shows that it is alive.
      const answered = this.call(workerMethods.health, {}).catch(() => undefined);
      void within(this.parts.clock, ANSWER_TIMEOUT_MS, answered).then((answer) => {
        if (answer === TOO_LATE) this.kill("stopped answering health checks");
        else this.schedulePing();
      });
    });
  }

  private failure(code: Failure["code"], story: string): Failure {
    return { code, message: `The worker of ${this.parts.settings.agent} ${story}` };
  }
}
