import { killHungDaemon } from "../../daemon/client/launcher";
import type { KnownProcess } from "../../daemon/host/process-identity";

const SILENT_TICKS = 15;

/**
 * Kills a daemon that leaves a request unanswered. It counts ticks and reads no clock, so neither
 * a machine that slept nor a stall in this process looks like a hang.
 */
export class Watchdog {
  private readonly waits = new Set<{ daemon: KnownProcess; ticks: number }>();

  constructor(private readonly report: (message: string) => void) {}

  get isIdle(): boolean {
    return this.waits.size === 0;
  }

  async watch<Answer>(
    daemon: KnownProcess | undefined,
    ask: () => Promise<Answer>,
  ): Promise<Answer> {
    if (!daemon) return ask();
    const wait = { daemon, ticks: 0 };
    this.waits.add(wait);
    try {
      return await ask();
    } finally {
      this.waits.delete(wait);
    }
  }

  tick(): void {
    for (const wait of this.waits) {
      if (++wait.ticks !== SILENT_TICKS) continue;
      this.report(`The daemon (pid ${wait.daemon.pid}) has stopped answering, so it is ended.`);
      killHungDaemon(wait.daemon);
    }
  }
}
