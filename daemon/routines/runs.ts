import { errorCodeOf, messageOf } from "../host/errors";
import { KeyedQueue } from "../host/keyed-queue";
import type { BridgeEvent } from "../protocol/events";
import type { Receipt } from "../protocol/routine";
import type { Context, Standing, Work } from "./context";
import { recordStanding } from "./endings";
import type { RoutineRecord } from "./records";

export function hasStarted({ turn, collaboration }: Receipt): boolean {
  return turn !== null || collaboration !== null;
}

/**
 * Takes each open receipt to its ending. It compares stored states and never acts on an event's
 * content, so the same steps serve a new run, a change in one, and what a crash left.
 */
export class Runs {
  private readonly steps = new KeyedQueue();
  private isClosed = false;

  constructor(private readonly context: Context) {}

  /** Never rejects. What fails is tried again when the scheduler next wakes. */
  advance(id: string): Promise<void> {
    return this.steps
      .run(id, () => this.step(id))
      .catch((err: unknown) =>
        this.context.log.error({ err, id }, "Cannot follow a routine's run"),
      );
  }

  notice(event: BridgeEvent): void {
    const work = this.isClosed ? undefined : workThatMoved(event);
    const receipt = work && this.context.records.receipts.find({ ...work, endedAt: null });
    if (receipt) void this.advance(receipt.id);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.steps.settled();
  }

  private async step(id: string): Promise<void> {
    const { store, records } = this.context;
    const receipt = this.isClosed ? undefined : records.receipts.find({ id, endedAt: null });
    if (!receipt) return;
    const routine = records.routine(receipt.routine);
    const standing = hasStarted(receipt)
      ? await this.look(routine, receipt)
      : await this.start(routine, receipt);
    if (!standing) return;

    const { outcome, summary, generation = receipt.generation } = standing;
    const isSame = outcome === receipt.outcome && summary === receipt.summary;
    if (isSame && generation === receipt.generation) return;
    await store.write(() => recordStanding(this.context, id, standing));
    await this.prune(routine);
  }

  private async start(routine: RoutineRecord, receipt: Receipt): Promise<Standing | undefined> {
    const { store, records, runners } = this.context;
    const runner = runners[routine.task.kind];
    let work;
    try {
      work = await runner.start(routine.task, receipt, routine);
    } catch (error) {
      return { outcome: "failed", summary: messageOf(error) };
    }
    if (!work) return { outcome: "skipped", summary: null };
    const started = await store.write(() => records.changeReceipt(receipt.id, work));
    if (started) return this.look(routine, started);
    // The routine was removed while its work was being started.
    await runner.stop(work);
    return undefined;
  }

  private async look(routine: RoutineRecord, receipt: Receipt): Promise<Standing> {
    const { task } = routine;
    try {
      return await this.context.runners[task.kind].look(task, receipt, routine);
    } catch (error) {
      if (errorCodeOf(error) !== "not_found") throw error;
      return { outcome: "stopped", summary: "Its work was deleted before the outcome was read." };
    }
  }

  private async prune({ name }: RoutineRecord): Promise<void> {
    const { store, records, runners } = this.context;
    for (const receipt of records.surplusReceipts(name)) {
      // Both, since the routine may have been edited from one kind to the other.
      for (const runner of new Set(Object.values(runners))) await runner.discard?.(receipt);
      await store.write(() => records.receipts.delete({ id: receipt.id }));
    }
  }
}

function workThatMoved({ topic, subject, payload }: BridgeEvent): Work | undefined {
  if (topic === "collaboration" && payload.type === "status") return { collaboration: subject };
  if (topic !== "thread") return undefined;
  const isAssigned = payload.type === "stream" && payload.event.type === "worker_assigned";
  const hasHalted = payload.type === "turn_ended" || payload.type === "turn_held";
  return isAssigned || hasHalted ? { thread: subject } : undefined;
}
