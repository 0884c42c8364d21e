import { deferred } from "../host/deferred";
import type { Host } from "./area";
import type { Areas } from "./areas";

/** A restart from the request to the moment at which the daemon may exit. */
export class Restart {
  /** When the turns that still run are cut off. Null until a restart is asked for. */
  deadline: number | null = null;
  private readonly due = deferred();
  readonly whenDue = this.due.promise;

  constructor(
    private readonly host: Host,
    private readonly areas: Areas,
  ) {}

  /** A further request can bring the deadline forward, but not put it off. */
  begin(waitMs: number): number {
    const { log, events } = this.host;
    const deadline = Date.now() + waitMs;
    if (this.deadline !== null && this.deadline <= deadline) return this.deadline;

    const finish = () => this.due.resolve();
    if (this.deadline === null) {
      void Promise.allSettled(this.areas.inOrder.map(async (area) => area.drain?.())).then(finish);
    }
    this.deadline = deadline;
    setTimeout(finish, waitMs);
    log.info({ waitMs }, "Daemon restarting once its running turns have ended");
    const payload = { type: "restarting", deadline } as const;
    events.broadcast({ topic: "daemon", subject: String(process.pid), payload });
    return deadline;
  }
}
