import type { Clock } from "../../../host/clock";

/** The answer of a turn that ends this soon after its first word need not wait behind an edit. */
const MOMENT_MS = 30;
const SHORTEST_GAP_MS = 1500;
const LONGEST_GAP_MS = 30_000;

/** Spaces out a post's edits, and more so as it ages: the server keeps a copy of every one. */
export class EditThrottle {
  private readonly startedAt: number;
  private lastAt = -Infinity;
  private cancelTimer: (() => void) | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly edit: () => void,
  ) {
    this.startedAt = clock.awakeMs();
  }

  soon(): void {
    if (this.cancelTimer) return;
    const now = this.clock.awakeMs();
    const gap = Math.min(Math.max((now - this.startedAt) / 20, SHORTEST_GAP_MS), LONGEST_GAP_MS);
    if (now >= this.lastAt + gap) this.now();
    else this.cancelTimer = this.clock.after(this.lastAt + gap - now, () => this.now());
  }

  /** Whenever the last edit was. */
  inAMoment(): void {
    this.cancel();
    this.cancelTimer = this.clock.after(MOMENT_MS, () => this.now());
  }

  now(): void {
    this.cancel();
    this.lastAt = this.clock.awakeMs();
    this.edit();
  }

  cancel(): void {
    this.cancelTimer?.();
    this.cancelTimer = undefined;
  }
}
