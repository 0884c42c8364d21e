import { setMaxListeners } from "node:events";
import type { Clock } from "../../../host/clock";

const FIRST_DELAY_MS = 200;

/** Doubles up to the cap. The jitter keeps lanes that failed together from returning together. */
export function backoffMs(failures: number, capMs: number): number {
  return Math.min(FIRST_DELAY_MS * 2 ** (failures - 1), capMs) * (0.5 + Math.random() / 2);
}

/** Ends early, and without an error, when the signal aborts. */
export function pause(clock: Clock, delayMs: number, signal: AbortSignal): Promise<void> {
  if (signal.aborted) return Promise.resolve();
  setMaxListeners(0, signal);
  return new Promise((resolve) => {
    const end = () => {
      cancel();
      signal.removeEventListener("abort", end);
      resolve();
    };
    const cancel = clock.after(delayMs, end);
    signal.addEventListener("abort", end);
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
