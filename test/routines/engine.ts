import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import type { Receipt } from "../../daemon/protocol/routine";
import { routineMethods } from "../../daemon/protocol/routine-api";
import { parseParams } from "../../daemon/client/rpc";
import type { Report, Runner, Standing } from "../../daemon/routines/context";
import { Routines } from "../../daemon/routines/routines";
import { EventLog } from "../../daemon/store/event-log";
import { openStore } from "../../daemon/store/open-store";
import type { Store } from "../../daemon/store/store";
import { ManualClock } from "../support/manual-clock";
import { scratchFolder } from "../support/scratch";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;

/** The real engine and store, on a clock and a runner that the test drives. */
export class Engine {
  readonly clock: ManualClock;
  readonly started: Receipt[] = [];
  readonly stopped: string[] = [];
  readonly discarded: string[] = [];
  readonly reports: Report[] = [];
  readonly events: any[] = [];
  readonly errors: unknown[] = [];
  /** How each open run is found to stand. */
  standing: Standing = { outcome: "completed", summary: "Done." };
  beforeStart: () => unknown = () => {};
  routines!: Routines;
  store!: Store;
  private readonly file = join(scratchFolder(), "bridge.sqlite");

  private constructor(start: string) {
    this.clock = new ManualClock(Date.parse(start));
  }

  static async at(start: string): Promise<Engine> {
    const engine = new Engine(start);
    onTestFinished(async () => {
      await engine.close();
      expect(engine.errors).toEqual([]);
    });
    await engine.open();
    return engine;
  }

  async open(): Promise<void> {
    this.store = await openStore(this.file);
    const events = new EventLog(this.store);
    events.listen((event) => {
      this.events.push(event.payload);
      this.routines.notice(event);
    });
    const runner = this.runner();
    this.routines = new Routines({
      store: this.store,
      events,
      clock: this.clock,
      log: { error: (details: unknown) => this.errors.push(details) } as any,
      runners: { agent: runner, collaboration: runner },
      courier: { check: async () => {}, queue: (report) => this.reports.push(report) },
    });
    await this.routines.start();
  }

  async close(deliberate = false): Promise<void> {
    await this.routines.stop({ deliberate });
    await this.store.close();
  }

  /** On the routine named "job", unless the parameters name another. */
  async call(method: keyof typeof routineMethods, params: object = {}): Promise<any> {
    const named = method === "list" || method === "preview" ? params : { name: "job", ...params };
    const result = await this.routines.handlers[method](parseParams(routineMethods[method], named));
    return routineMethods[method].result.parse(result);
  }

  add(schedule: object, more: object = {}): Promise<any> {
    const task = { kind: "agent", prompt: "Look around." };
    return this.call("add", { schedule: { timeZone: "UTC", ...schedule }, task, ...more });
  }

  /** Lets awake time pass, with each timer at its own moment. */
  async pass(ms: number): Promise<void> {
    const end = this.clock.awakeMs() + ms;
    do await this.settle();
    while (this.clock.stepTowards(end));
  }

  /** Oldest first. */
  async receipts(): Promise<Receipt[]> {
    return (await this.call("runs", { limit: 500 })).receipts.toReversed();
  }

  /** The slots that were started, as "03-08 07:00" in UTC. */
  slots(): string[] {
    return this.started.map(({ slot }) =>
      new Date(slot).toISOString().slice(5, 16).replace("T", " "),
    );
  }

  /** Only the disk is ever waited for, so a turn of the loop with no change means that all is done. */
  private async settle(): Promise<void> {
    const changes = () => this.store.get("SELECT total_changes() AS n")!.n;
    for (let before; before !== changes();) {
      before = changes();
      await new Promise(setImmediate);
      await this.store.read(() => {});
      await new Promise(setImmediate);
    }
  }

  private runner(): Runner {
    return {
      check: async (task) => task,
      start: async (_task, receipt) => {
        await this.beforeStart();
        this.started.push(receipt);
        return { thread: receipt.id, turn: receipt.id };
      },
      look: () => this.standing,
      stop: async ({ thread }) => this.stopped.push(thread!),
      discard: async ({ id }) => void this.discarded.push(id),
    };
  }
}
