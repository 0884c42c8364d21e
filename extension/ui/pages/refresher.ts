import { setTimeout as delay } from "node:timers/promises";

const PAUSE_MS = 100;

/**
 * Gives a function to call whenever something has changed. `refresh` runs at once, never overlaps
 * itself, and runs once more if a change came meanwhile, however many there were.
 */
export function refresher(refresh: () => Promise<void>, onError: (error: unknown) => void) {
  let isStale = false;
  let isRunning = false;

  async function run(): Promise<void> {
    isRunning = true;
    while (isStale) {
      isStale = false;
      await refresh().catch(onError);
      await delay(PAUSE_MS);
    }
    isRunning = false;
  }

  return () => {
    isStale = true;
    if (!isRunning) void run();
  };
}
