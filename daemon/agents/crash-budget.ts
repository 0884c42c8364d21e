import type { Clock } from "../host/clock";

export const MAX_CRASHES = 5;
export const CRASH_WINDOW_MS = 5 * 60_000;
const FIRST_BACKOFF_MS = 250;

/** Decides whether, and how soon, an agent's lost worker starts again. */
export class CrashBudget {
  private crashTimes: number[] = [];

  constructor(private readonly clock: Clock) {}

  /** It refills as crashes grow old. */
  get isSpent(): boolean {
    return this.recent().length >= MAX_CRASHES;
  }

  /** Records a crash, and returns how long to wait before starting again. */
  spend(): number {
    this.crashTimes = [...this.recent(), this.clock.awakeMs()];
    return FIRST_BACKOFF_MS * 2 ** (this.crashTimes.length - 1);
  }

  refill(): void {
    this.crashTimes = [];
  }

  private recent(): number[] {
    return this.crashTimes.filter((time) => this.clock.awakeMs() - time < CRASH_WINDOW_MS);
  }
}
