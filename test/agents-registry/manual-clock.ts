import type { Clock } from "../../daemon/host/clock";

/** Time moves only when a test moves it. */
export class ManualClock implements Clock {
  private time = 0;
  private readonly timers = new Set<{ at: number; callback: () => void }>();

  now = () => this.time;
  awakeMs = () => this.time;

  after(delayMs: number, callback: () => void): () => void {
    const timer = { at: this.time + delayMs, callback };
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

  private nextBy(end: number) {
    return [...this.timers].filter(({ at }) => at <= end).sort((a, b) => a.at - b.at)[0];
  }
}
