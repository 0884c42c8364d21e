import { didYouMean } from "../config/suggest";
import { newId } from "../host/ids";
import { BridgeError } from "../protocol/errors";
import type { Receipt, Routine } from "../protocol/routine";
import type { RoutineEvent } from "../protocol/routine-api";
import type { EventSink } from "../store/event-log";
import type { Store } from "../store/store";
import { Table } from "../store/table";
import type { ReviewMark } from "./review-mark";
import { scheduleInWords } from "./slots";

/** Kept twice over, so that a week of quiet runs does not push out the one that said something. */
export const KEPT_RECEIPTS = 100;

export interface RoutineRecord extends Omit<Routine, "scheduleInWords" | "lastRun"> {
  /** The latest slot that was run or skipped. */
  lastSlot: number | null;
  /** In a row, like the next. */
  failedRuns: number;
  failedDeliveries: number;
  reviewed: ReviewMark | null;
}

export interface ReceiptRecord extends Receipt {
  /** Of its latest report. */
  deliveryKey: string | null;
}

export function receiptView({ deliveryKey, ...receipt }: ReceiptRecord): Receipt {
  return receipt;
}

/** The stored routines and receipts, and the events that announce their changes. */
export class Records {
  readonly routines: Table<RoutineRecord>;
  readonly receipts: Table<ReceiptRecord>;

  constructor(
    private readonly store: Store,
    private readonly events: EventSink,
  ) {
    this.routines = new Table(store, "routines", ["schedule", "task", "reviewed"]);
    this.receipts = new Table(store, "routine_receipts", ["skipped", "delivery"]);
  }

  names(): string[] {
    return this.store
      .all("SELECT name FROM routines ORDER BY name")
      .map(({ name }) => String(name));
  }

  routine(name: string): RoutineRecord {
    const routine = this.routines.find({ name });
    if (routine) return routine;
    const names = this.names();
    const advice = names.length === 0 ? "None has been added." : didYouMean(name, names);
    throw new BridgeError("not_found", `There is no routine named "${name}". ${advice}`);
  }

  view({ lastSlot, failedRuns, failedDeliveries, reviewed, ...routine }: RoutineRecord): Routine {
    const latest = "WHERE routine = ? AND outcome != 'skipped' ORDER BY rowid DESC LIMIT 1";
    const [lastRun] = this.receipts.select(latest, [routine.name]);
    return {
      ...routine,
      scheduleInWords: scheduleInWords(routine.schedule),
      lastRun: lastRun ? receiptView(lastRun) : null,
    };
  }

  due(now: number): RoutineRecord[] {
    return this.routines.select("WHERE status = 'active' AND next_run_at <= ?", [now]);
  }

  earliestRunAt(): number | undefined {
    const sql = "SELECT min(next_run_at) AS at FROM routines WHERE status = 'active'";
    const at = this.store.get(sql)?.at;
    return typeof at === "number" ? at : undefined;
  }

  /** A routine has at most one, which an index enforces. */
  openRuns(routine?: string): ReceiptRecord[] {
    return this.receipts.select("WHERE ended_at IS NULL AND routine = coalesce(?, routine)", [
      routine ?? null,
    ]);
  }

  newestReceipts(routine: string, limit: number): ReceiptRecord[] {
    return this.receipts.select("WHERE routine = ? ORDER BY rowid DESC LIMIT ?", [routine, limit]);
  }

  /** Those past the limit, but for any whose report has yet to leave. */
  surplusReceipts(routine: string): ReceiptRecord[] {
    const older = `WHERE routine = ? AND (outcome IN ('quiet', 'skipped')) = ?
      ORDER BY rowid DESC LIMIT -1 OFFSET ?`;
    return [0, 1]
      .flatMap((uneventful) => this.receipts.select(older, [routine, uneventful, KEPT_RECEIPTS]))
      .filter(({ delivery }) => delivery.state !== "pending");
  }

  /** Only inside `store.write`, like all below. */
  changeRoutine(name: string, changes: Partial<RoutineRecord>): void {
    this.routines.update({ name }, changes);
    this.announce(name, { type: "changed" });
  }

  addReceipt(facts: Pick<Receipt, "routine" | "slot" | "trigger" | "outcome"> & Partial<Receipt>) {
    const receipt: ReceiptRecord = {
      id: newId(),
      summary: null,
      skipped: null,
      thread: null,
      turn: null,
      collaboration: null,
      commit: null,
      generation: null,
      delivery: { state: "none", postId: null, problem: null },
      deliveryKey: null,
      startedAt: null,
      endedAt: null,
      ...facts,
    };
    this.receipts.insert(receipt);
    this.announce(receipt.routine, { type: "receipt", receipt: receiptView(receipt) });
    return receipt;
  }

  /** Undefined if its routine was removed meanwhile. */
  changeReceipt(id: string, changes: Partial<ReceiptRecord>): ReceiptRecord | undefined {
    this.receipts.update({ id }, changes);
    const receipt = this.receipts.find({ id });
    if (receipt) this.announce(receipt.routine, { type: "receipt", receipt: receiptView(receipt) });
    return receipt;
  }

  announce(routine: string, payload: RoutineEvent): void {
    this.events.append({ topic: "routine", subject: routine, payload });
  }
}
