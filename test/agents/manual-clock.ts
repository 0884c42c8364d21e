import type { Clock } from "../../daemon/host/clock";

/** Time moves only when a test moves it. */
export class ManualClock implements Clock {
  private time = 0;
  private readonly timers = new Set<{ at: number; delayMs: number; callback: () => void }>();

  now = () => this.time;
  awakeMs = () => this.time;

  after(delayMs: number, callback: () => void): () => void {
    const timer = { at: this.time + delayMs, delayMs, callback };
    this.timers.add(timer);
    return () => this.timers.delete(timer);
  }

  /** Runs each timer at its own moment. */
  advance(ms: number): void {
    const end = this.time + ms;
    for (let timer; (timer = this.nextBy(end));) {
      this.time = Math.max(this.time, timer.at);
      this.timers.delete(timer);
      timer.callback();
    }
    this.time = end;
  }

  /** As on a system whose timers count sleep: all that came due fire late, on waking. */
  sleep(ms: number): void {
    this.time += ms;
    this.advance(0);
  }

  /** The lengths of the timers that are no longer than that. */
  pending(longestMs: number): number[] {
    return [...this.timers].map(({ delayMs }) => delayMs).filter((ms) => ms <= longestMs);
  }

  /** Fires the short timers without moving time, so that no deadline comes nearer. */
  hurry(longestMs: number): void {
    for (const timer of [...this.timers].filter(({ delayMs }) => delayMs <= longestMs)) {
      this.timers.delete(timer);
      timer.callback();
    }
  }

  private nextBy(end: number) {
    return [...this.timers].filter(({ at }) => at <= end).sort((a, b) => a.at - b.at)[0];
  }
}
