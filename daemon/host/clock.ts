/** Time as the core sees it, passed in so that tests can drive it. */
export interface Clock {
  /** Wall time in epoch milliseconds. It can jump. */
  now(): number;
  /** Milliseconds that only rise, and that stand still while the machine sleeps. */
  awakeMs(): number;
  /** Calls back after that much awake time. Returns a function that cancels it. */
  after(delayMs: number, callback: () => void): () => void;
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  awakeMs: () => performance.now(),
  after(delayMs, callback) {
    const timer = setTimeout(callback, Math.min(delayMs, LONGEST_TIMER_MS));
    return () => clearTimeout(timer);
  },
};
