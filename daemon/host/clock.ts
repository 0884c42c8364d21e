import { setMaxListeners } from "node:events";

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

/** Ends early, and without an error, when the signal aborts. */
export function pause(clock: Clock, delayMs: number, signal?: AbortSignal): Promise<void> {
  if (signal?.aborted) return Promise.resolve();
  if (signal) setMaxListeners(0, signal);
  return new Promise((resolve) => {
    const end = () => {
      cancel();
      signal?.removeEventListener("abort", end);
      resolve();
    };
    const cancel = clock.after(delayMs, end);
    signal?.addEventListener("abort", end);
  });
}

/** The work's result, or undefined if it takes longer. The work itself goes on. */
export async function within<Result>(
  clock: Clock,
  limitMs: number,
  work: Promise<Result>,
): Promise<Result | undefined> {
  const done = new AbortController();
  try {
    return await Promise.race([work, pause(clock, limitMs, done.signal).then(() => undefined)]);
  } finally {
    done.abort();
  }
}
