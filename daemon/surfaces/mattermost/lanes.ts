import type { Context } from "./context";
import { backOff } from "./server/back-off";
import { isTransient } from "./server/errors";

/** Does the lane's next job, and resolves to false if there was none. */
type Step = (lane: string) => Promise<boolean>;

/** Works through each lane in order and all lanes side by side. A step that throws is repeated. */
export class Lanes {
  private readonly running = new Map<string, Promise<void>>();
  private readonly woken = new Set<string>();
  private readonly closing = new AbortController();
  readonly signal = this.closing.signal;

  constructor(
    private readonly context: Pick<Context, "clock" | "log" | "settings" | "account">,
    private readonly step: Step,
  ) {}

  /** Does nothing before the first sign-in, after which the owner wakes its lanes. */
  wake(lane: string): void {
    if (this.signal.aborted || !this.context.account.isKnown) return;
    this.woken.add(lane);
    if (!this.running.has(lane)) this.running.set(lane, this.work(lane));
  }

  get isBusy(): boolean {
    return this.running.size > 0;
  }

  async idle(): Promise<void> {
    while (this.isBusy) await Promise.all(this.running.values());
  }

  close(): void {
    this.closing.abort();
  }

  private async work(lane: string): Promise<void> {
    const { log } = this.context;
    const { signal } = this;
    let failures = 0;
    // Lets `wake` note this lane first, and lets a transaction that woke it end.
    await Promise.resolve();
    while (this.woken.delete(lane) && !signal.aborted) {
      try {
        if (await this.step(lane)) this.woken.add(lane);
        failures = 0;
      } catch (err) {
        const level = isTransient(err) || this.signal.aborted ? "debug" : "error";
        log[level]({ err, lane }, "Mattermost work will be repeated");
        failures += 1;
        this.woken.add(lane);
        await backOff(this.context, failures, signal);
      }
    }
    this.running.delete(lane);
  }
}
