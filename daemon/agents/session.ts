import type { Clock } from "../host/clock";
import { deferred, type Deferred } from "../host/deferred";
import { messageOf } from "../host/errors";
import type { SessionSpec } from "../protocol/turn";
import { workerMethods } from "../protocol/worker";
import { within } from "./countdown";
import type { Generation } from "./generation";
import { INTERRUPT_GRACE_MS, type Turn } from "./turn";

/** Where a session finds the generation that takes new turns. */
export interface GenerationSource {
  current(): Generation | undefined;
  /** Resolves once there is a current one. Rejects with an AgentFailure. */
  ready(): Promise<unknown>;
}

/**
 * One session key. Whatever touches it goes through its queue, and it passes to another generation
 * only once its holder has released it or is gone: so it has one writer at a time.
 */
export class Session {
  /** The generation that may have it open. */
  holder: Generation | undefined;
  private letGo: Deferred<void> = deferred();
  /** How the last turn left it. */
  private spec: SessionSpec | undefined;
  private queue: Promise<unknown> = Promise.resolve();
  private queued = 0;

  constructor(
    readonly key: string,
    private readonly source: GenerationSource,
    private readonly clock: Clock,
    private readonly onIdle: () => void,
  ) {}

  get isIdle(): boolean {
    return this.queued === 0;
  }

  /** Resolves when the session is free for the next turn. */
  run(turn: Turn, inactivityMs: number): Promise<void> {
    return this.enqueue(async () => {
      const generation = await this.acquire(turn);
      if (!generation || turn.hasEnded) return;
      if (turn.order.command !== undefined && !generation.info?.capabilities.commands) {
        const message = `${turn.order.agent} offers no commands of its own.`;
        turn.end({ status: "failed", failure: { code: "unsupported", message } });
        return;
      }
      const answered = turn.runOn(generation, inactivityMs);
      await turn.result;
      const { session } = turn.order;
      this.spec = { ...session, resume: turn.lastSession?.resume ?? session.resume };
      if (generation.turns.has(turn.order.turnId)) await this.takeBack(generation, answered);
    });
  }

  close(atAnyCost: boolean): Promise<void> {
    return this.enqueue(async () => {
      if ((await this.release()) || !atAnyCost || !this.holder) return;
      await this.endHolder(this.holder, "would not release a session that a terminal needed");
    });
  }

  /**
   * Leaves its holder after the turn that runs there, if any. Resolves once the holder is not
   * needed for it any more, without waiting for what follows on the new generation.
   */
  moveOn(reopen: boolean): Promise<void> {
    const from = this.holder;
    void this.enqueue(async () => {
      if (this.holder !== from) return;
      const released = await this.release();
      const nothingWaits = this.queued === 1;
      if (released && reopen && nothingWaits) await this.reopen();
    });
    return this.letGo.promise;
  }

  /** Makes the current generation the holder. A reload may select another at any `await`. */
  private async acquire(turn: Turn): Promise<Generation | undefined> {
    while (!turn.hasEnded) {
      const { holder } = this;
      const current = this.source.current();
      if (!current) {
        await Promise.race([this.source.ready(), turn.result]);
      } else if (!holder || holder === current) {
        if (!holder) this.hold(current);
        return current;
      } else if (!(await this.release())) {
        await this.endHolder(holder, "would not release a session that a turn needed");
      }
    }
    return undefined;
  }

  /** The worker ignored an interrupt. Closing the session spares its other turns, if that works. */
  private async takeBack(generation: Generation, answered: Promise<void>): Promise<void> {
    const release = generation.call(workerMethods.releaseSession, { key: this.key });
    const both = Promise.all([release, answered]).then(
      () => true,
      () => false,
    );
    const freed = await within(this.clock, INTERRUPT_GRACE_MS, both);
    if (freed === true) this.hold(undefined);
    else await this.endHolder(generation, "would not stop a turn");
  }

  /** Resolves to false if the holder may still have it open. */
  private async release(): Promise<boolean> {
    const { holder } = this;
    if (!holder) return true;
    try {
      if (holder.isRunning) await holder.ask(workerMethods.releaseSession, { key: this.key });
      else await holder.gone;
    } catch (error) {
      holder.log.warn({ session: this.key }, messageOf(error));
      // It stays the holder, but a drain need not wait: stopping the worker frees it too.
      this.hold(holder);
      return false;
    }
    this.hold(undefined);
    return true;
  }

  private async endHolder(holder: Generation, reason: string): Promise<void> {
    if (holder.isRunning) holder.kill(reason);
    await holder.gone;
    this.hold(undefined);
  }

  /** Spares the next turn the wait. If it fails, that turn meets the cause and reports it. */
  private async reopen(): Promise<void> {
    const generation = this.source.current();
    if (!generation || this.spec?.resume === undefined) return;
    this.hold(generation);
    try {
      const answer = await generation.ask(workerMethods.openSession, this.spec);
      if (!answer.ok) throw new Error(answer.failure.message);
      const { sessionId } = answer.session;
      generation.log.info({ session: this.key, sessionId }, "Reopened a session");
    } catch (error) {
      generation.log.warn({ session: this.key }, `Could not reopen: ${messageOf(error)}`);
      await this.release();
    }
  }

  private hold(generation: Generation | undefined): void {
    this.letGo.resolve();
    this.letGo = deferred();
    this.holder = generation;
  }

  private enqueue(work: () => Promise<void>): Promise<void> {
    this.queued += 1;
    const done = this.queue.then(work).finally(() => {
      this.queued -= 1;
      if (this.isIdle) this.onIdle();
    });
    this.queue = done.catch(() => undefined);
    return done;
  }
}
