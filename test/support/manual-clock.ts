import type { Clock } from "../../daemon/host/clock";

/** Time moves only when a test moves it. */
export class ManualClock implements Clock {
  private time = 0;
  private readonly timers = new Set<{ at: number; delayMs: number; callback: () => void }>();

  /** A test may set `wall`: sleep and a corrected clock both move it, and no timer notices. */
  constructor(public wall = 0) {}

  now = () => this.wall;
  awakeMs = () => this.time;

  after(delayMs: number, callback: () => void): () => void {
    const timer = { at: this.time + delayMs, delayMs, callback };
    this.timers.add(timer);
    return () => this.timers.delete(timer);
  }

  /** Runs each timer at its own moment. */
  advance(ms: number): void {
    const end = this.time + ms;
    while (this.stepTowards(end));
  }

  /** Runs the next timer that is due by that awake time. If none is, goes there and gives false. */
  stepTowards(end: number): boolean {
    const [timer] = [...this.timers].filter(({ at }) => at <= end).sort((a, b) => a.at - b.at);
    this.move(Math.max(0, (timer?.at ?? end) - this.time));
    if (!timer) return false;
    this.timers.delete(timer);
    timer.callback();
    return true;
  }

  /** As on a system whose timers count sleep: all that came due fire late, on waking. */
  sleep(ms: number): void {
    this.move(ms);
    this.advance(0);
  }

  /** The lengths of the timers that are no longer than that. */
  pending(longestMs = Infinity): number[] {
    return [...this.timers].map(({ delayMs }) => delayMs).filter((ms) => ms <= longestMs);
  }

  /** Fires the short timers without moving time, so that no deadline comes nearer. */
  hurry(longestMs: number): void {
    for (const timer of [...this.timers].filter(({ delayMs }) => delayMs <= longestMs)) {
      this.timers.delete(timer);
      timer.callback();
    }
  }

  private move(ms: number): void {
    this.time += ms;
    this.wall += ms;
  }
}
