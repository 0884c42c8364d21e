import { messageOf } from "../host/errors";
import type { Skip } from "../protocol/routine";
import type { Context } from "./context";
import { recordStanding } from "./endings";
import type { Records, RoutineRecord } from "./records";
import { wallTime } from "./schedule/zone";
import { lastSlot, slotAfter, type Span, spanOf } from "./slots";

/** A lid that was closed for a minute, or a restart, does not make a run a missed one. */
export const GRACE_MS = 5 * 60_000;

/**
 * Accounts for every slot of a routine that has come due, and opens a run for at most one. Only
 * inside `store.write`: the next slot moves with the receipt, so no crash can run a slot twice.
 */
export function takeDueSlots(context: Context, routine: RoutineRecord, now: number): void {
  const { records } = context;
  const { name, schedule, nextRunAt: first } = routine;
  if (first === null || pauseIfUnreadable(context, routine, first)) return;
  const slot = lastSlot(schedule, first, now);
  const isLate = now - slot > GRACE_MS;
  const skipUpTo = (until: number, reason: Skip["reason"]) =>
    recordSkip(records, name, spanOf(schedule, first, until), reason, now);

  if (records.openRuns(name).length > 0) {
    skipUpTo(slot, "overlap");
  } else if (isLate && routine.missed === "skip") {
    skipUpTo(slot, "missed");
  } else {
    if (slot > first) skipUpTo(slot - 1, "missed");
    const trigger = isLate ? "catch_up" : "schedule";
    records.addReceipt({ routine: name, slot, trigger, outcome: "running", startedAt: now });
  }
  const nextRunAt = slotAfter(schedule, slot);
  const status = nextRunAt === null ? "finished" : "active";
  records.changeRoutine(name, { status, nextRunAt, lastSlot: slot });
}

/** As with a time zone that this Node does not know. The other routines have to go on. */
function pauseIfUnreadable(context: Context, { name, schedule }: RoutineRecord, slot: number) {
  const { records } = context;
  try {
    wallTime(slot, schedule.timeZone);
    slotAfter(schedule, slot);
    return false;
  } catch (error) {
    const pausedBecause = `Its schedule cannot be read (${messageOf(error)}). Edit it to give it another time zone or schedule, and resume it.`;
    records.changeRoutine(name, { status: "paused", nextRunAt: null, pausedBecause });
    if (records.openRuns(name).length === 0) {
      const { id } = records.addReceipt({
        routine: name,
        slot,
        trigger: "schedule",
        outcome: "running",
      });
      recordStanding(context, id, { outcome: "failed", summary: "It did not start." });
    }
    return true;
  }
}

function recordSkip(
  records: Records,
  routine: string,
  { first, last, count }: Span,
  reason: Skip["reason"],
  now: number,
): void {
  const [previous] = records.newestReceipts(routine, 1);
  if (previous?.skipped?.reason !== reason) {
    const skipped = { reason, lastSlot: last, count };
    const facts = { trigger: "schedule", outcome: "skipped" } as const;
    records.addReceipt({ ...facts, routine, slot: first, skipped, endedAt: now });
    return;
  }
  const before = previous.skipped.count;
  const total = before === null || count === null ? null : before + count;
  records.changeReceipt(previous.id, {
    skipped: { reason, lastSlot: last, count: total },
    endedAt: now,
  });
}
