// What follows from a run's outcome and from its delivery. All of it runs inside `store.write`.
import { newId } from "../host/ids";
import { isOpen, isSuccess } from "../present/states";
import type { Delivery, Outcome } from "../protocol/routine";
import type { Context, Result, Standing } from "./context";
import { type ReceiptRecord, receiptView, type Records } from "./records";

export const FAILURES_BEFORE_PAUSE = 3;

/** A run that was stopped or interrupted says nothing about its routine, and is not counted. */
const FAILURES: Outcome[] = ["failed", "timed_out", "degraded"];
const UNREPORTED: Outcome[] = ["running", "paused", "quiet", "skipped"];

export function recordStanding(context: Context, id: string, standing: Standing): void {
  const { records, clock } = context;
  const before = records.receipts.find({ id });
  if (!before) return;
  const { outcome, summary, generation = before.generation, result, reviewed } = standing;
  const endedAt = isOpen(outcome) ? null : clock.now();
  const receipt = { ...before, outcome, summary, generation, endedAt };
  if (outcome === "skipped")
    receipt.skipped = { reason: "nothing_new", lastSlot: before.slot, count: 1 };
  if (reviewed) records.routines.update({ name: receipt.routine }, { reviewed });

  if (isSuccess(outcome)) {
    records.routines.update({ name: receipt.routine }, { failedRuns: 0 });
  } else if (FAILURES.includes(outcome)) {
    countFailure(records, receipt.routine, "failedRuns", summary);
  }
  // Each try at a usage limit ends in the same news.
  const isTold = outcome === "held" && before.deliveryKey?.includes(":held:");
  if (outcome === before.outcome || isTold || UNREPORTED.includes(outcome))
    records.changeReceipt(id, receipt);
  else report(context, receipt, result);
}

function report({ records, courier }: Context, receipt: ReceiptRecord, result?: Result): void {
  const { destination, task } = records.routine(receipt.routine);
  const nothingYet = { postId: null, problem: null };
  if (destination === null) {
    records.changeReceipt(receipt.id, { ...receipt, delivery: { state: "local", ...nothingYet } });
    return;
  }
  // A collaboration that waits for the user reports again when it ends.
  const key = `routine:${task.kind}:${receipt.id}:${receipt.outcome}:${newId()}`;
  const delivery = { state: "pending", ...nothingYet } as const;
  records.changeReceipt(receipt.id, { ...receipt, delivery, deliveryKey: key });
  const routine = records.view(records.routine(receipt.routine));
  courier.queue({ key, destination, routine, receipt: receiptView(receipt), result });
}

export function recordDelivery(records: Records, deliveryKey: string, delivery: Delivery): void {
  const receipt = records.receipts.find({ deliveryKey });
  if (!receipt) return;
  records.changeReceipt(receipt.id, { delivery });
  if (delivery.state === "failed") {
    countFailure(records, receipt.routine, "failedDeliveries", delivery.problem);
  } else {
    records.routines.update({ name: receipt.routine }, { failedDeliveries: 0 });
  }
}

function countFailure(
  records: Records,
  name: string,
  counter: "failedRuns" | "failedDeliveries",
  cause: string | null,
): void {
  const routine = records.routine(name);
  const count = routine[counter] + 1;
  records.routines.update({ name }, { [counter]: count });
  if (count < FAILURES_BEFORE_PAUSE || routine.nextRunAt === null) return;
  const what =
    counter === "failedRuns" ? "runs in a row failed" : "reports in a row were not delivered";
  const pausedBecause = `${count} ${what}. The last: ${cause ?? "no cause was given."}`;
  records.changeRoutine(name, { status: "paused", nextRunAt: null, pausedBecause });
}
