import type { Context } from "./context";
import { takeDueSlots } from "./due";
import type { Runs } from "./runs";

/** Timers stand still in sleep and ignore a change of the clock, so none is trusted for longer. */
export const LONGEST_WAIT_MS = 30_000;

/** The one timer behind all routines. With nothing scheduled or running, there is none. */
export class Scheduler {
  private cancelTimer: (() => void) | undefined;
  private isClosed = false;

  constructor(
    private readonly context: Context,
    private readonly runs: Runs,
  ) {}

  /** Call after any change that may bring the next slot nearer. */
  plan(): void {
    const { records, clock } = this.context;
    const next = records.earliestRunAt();
    if (next !== undefined) this.wakeIn(Math.max(0, Math.min(next - clock.now(), LONGEST_WAIT_MS)));
    else if (records.openRuns().length > 0) this.wakeIn(LONGEST_WAIT_MS);
    else this.cancelTimer?.();
  }

  close(): void {
    this.isClosed = true;
    this.cancelTimer?.();
  }

  private wakeIn(delayMs: number): void {
    this.cancelTimer?.();
    if (!this.isClosed)
      this.cancelTimer = this.context.clock.after(delayMs, () => void this.wake());
  }

  private async wake(): Promise<void> {
    const { store, records, clock, log } = this.context;
    try {
      const now = clock.now();
      if (records.due(now).length > 0) {
        await store.write(() => {
          for (const routine of records.due(now)) takeDueSlots(this.context, routine, now);
        });
      }
      if (this.isClosed) return;
      // Starts the new ones, and picks up any whose ending could not be stored when it came.
      for (const { id } of records.openRuns()) void this.runs.advance(id);
      this.plan();
    } catch (err) {
      log.error({ err }, "Cannot store the routines that are due; trying again");
      this.wakeIn(LONGEST_WAIT_MS);
    }
  }
}
