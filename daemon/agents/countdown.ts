import type { Clock } from "../host/clock";

const TICK_MS = 10_000;

/**
 * A time limit that can be paused. It counts in short ticks, and no tick counts for much more than
 * its length: on some systems timers run on through sleep, and a night must not use up the limit.
 */
export class Countdown {
  private remainingMs: number;
  private countedUntil = 0;
  private cancelTick: (() => void) | undefined;

  /** It begins at once. */
  constructor(
    private readonly clock: Clock,
    private readonly limitMs: number,
    private readonly onExpired: () => void,
  ) {
    this.remainingMs = limitMs;
    this.resume();
  }

  refill(): void {
    this.remainingMs = this.limitMs;
    this.countedUntil = this.clock.awakeMs();
  }

  pause(): void {
    if (!this.cancelTick) return;
    this.cancelTick();
    this.cancelTick = undefined;
    this.remainingMs -= Math.min(this.clock.awakeMs() - this.countedUntil, 2 * TICK_MS);
  }

  resume(): void {
    if (this.cancelTick) return;
    this.countedUntil = this.clock.awakeMs();
    this.cancelTick = this.clock.after(Math.max(0, Math.min(this.remainingMs, TICK_MS)), () => {
      this.pause();
      if (this.remainingMs > 0) this.resume();
      else this.onExpired();
    });
  }
}

export const TOO_LATE = Symbol("too late");

export function within<Result>(
  clock: Clock,
  limitMs: number,
  work: Promise<Result>,
): Promise<Result | typeof TOO_LATE> {
  return new Promise((resolve, reject) => {
    const countdown = new Countdown(clock, limitMs, () => resolve(TOO_LATE));
    work.finally(() => countdown.pause()).then(resolve, reject);
  });
}
