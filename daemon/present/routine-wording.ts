// How every surface puts routines into words.
import type { Outcome, Receipt, Routine, Skip, Task } from "../protocol/routine";
import type { PlannedRoutine } from "../protocol/routine-api";
import { shortCommit } from "./coding-wording";
import { traitsOf } from "./modes";
import { counted, duration } from "./wording";

const OUTCOMES: Record<Outcome, string> = {
  running: "running",
  waiting: "waiting for you",
  paused: "paused",
  held: "held at a usage limit",
  completed: "completed",
  quiet: "nothing to report",
  approved: "approved by both",
  degraded: "degraded, NOT approved",
  failed: "failed",
  timed_out: "timed out",
  stopped: "stopped",
  interrupted: "interrupted",
  skipped: "skipped",
};

const SKIP_REASONS: Record<Skip["reason"], string> = {
  missed: "the machine slept or the daemon was not running",
  overlap: "the run before had not ended",
  nothing_new: "there was nothing new to review",
};

/** Such as "Mon 28 Dec 2026, 09:00 EST". */
export function slotInWords(epochMs: number, zone: string): string {
  const timeZone = isKnownZone(zone) ? zone : "UTC";
  const date = new Date(epochMs);
  const day = { weekday: "short", day: "numeric", month: "short", year: "numeric" } as const;
  const hour = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;
  return [
    date.toLocaleDateString("en-GB", { ...day, timeZone }).replace(",", ""),
    date.toLocaleTimeString("en-US", { ...hour, timeZone, timeZoneName: "short" }),
  ].join(", ");
}

/** An earlier release stored offsets, which only some versions of Node take. */
export function isKnownZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}

export function upcomingInWords(plan: Pick<PlannedRoutine, "upcoming" | "schedule">, now: number) {
  return plan.upcoming.map((slot) => {
    // Rounded up, so that a routine added with --every 2h is not due "in 1h 59m".
    const minutes = Math.ceil((slot - now) / 60_000);
    const distance = minutes > 0 ? `in ${duration(minutes * 60_000)}` : "due";
    return `${slotInWords(slot, plan.schedule.timeZone)} (${distance})`;
  });
}

/** Such as "next Mon 28 Dec 2026, 09:00 EST", or why there is no next run. */
export function routineStanding({ status, nextRunAt, schedule, pausedBecause }: Routine): string {
  if (status === "held") return "held until `agent-bridge start`";
  if (status === "paused" && pausedBecause !== null) return "paused after failures";
  return nextRunAt === null ? status : `next ${slotInWords(nextRunAt, schedule.timeZone)}`;
}

/** Its next runs, each after `bullet`, or why there are none. */
export function outlookInWords(routine: PlannedRoutine, now: number, bullet: string): string[] {
  const upcoming = routine.status === "active" ? upcomingInWords(routine, now) : [];
  if (upcoming.length === 0) return [`It is ${routineStanding(routine)}.`];
  return ["Next:", ...upcoming.map((slot) => bullet + slot)];
}

/** A review may have none. */
export function promptOf(task: Task): string | undefined {
  return task.kind === "agent" ? task.prompt : task.goal;
}

/** Who does the work, and within what bounds. */
export function taskInWords(task: Task): string {
  if (task.kind === "collaboration") {
    const pair = [task.initiator.agent, task.peer.agent].join(" + ");
    const limit = task.budget.timeMs && `at most ${duration(task.budget.timeMs)}`;
    return [pair, task.mode, task.repository, limit].filter(Boolean).join(" · ");
  }
  return [
    [task.agent, task.model && `(${task.model})`, "in", task.cwd].filter(Boolean).join(" "),
    ...(task.ref === undefined ? [] : [`on a throwaway checkout of ${task.ref}`]),
    task.access,
    ...(task.web ? ["with the web"] : []),
    `at most ${duration(task.timeoutMs)}`,
    ...(task.quiet ? ["quiet if there is nothing to report"] : []),
  ].join(" · ");
}

export function destinationInWords(destination: string): string {
  return /^[a-z0-9]{26}$/.test(destination) ? `the channel with id ${destination}` : destination;
}

export function missedRuleInWords({ missed }: Routine): string {
  return missed === "skip"
    ? "A missed run is skipped."
    : "If runs are missed, it runs once to catch up.";
}

export function outcomeInWords(outcome: Outcome, task?: Task): string {
  // What both approve in a review is its list of findings, however grave they are.
  const isReview = task?.kind === "collaboration" && traitsOf(task).isReview;
  return outcome === "approved" && isReview ? "reviewed" : OUTCOMES[outcome];
}

/** Such as "completed · catch-up · 42s · generation 2 · delivered". */
export function receiptInWords(receipt: Receipt, timeZone: string, task?: Task): string {
  const { outcome, trigger, skipped, startedAt, endedAt, generation, delivery } = receipt;
  if (skipped) return skipInWords(skipped, timeZone);
  const parts = [outcomeInWords(outcome, task)];
  if (trigger !== "schedule") parts.push(trigger === "manual" ? "run by hand" : "catch-up");
  if (receipt.commit !== null) parts.push(commitInWords(receipt.commit));
  if (startedAt !== null && endedAt !== null)
    parts.push(duration(Math.max(endedAt - startedAt, 0)));
  if (generation !== null) parts.push(`generation ${generation}`);
  if (delivery.state === "delivered") parts.push("delivered");
  if (delivery.state === "pending") parts.push("not delivered yet");
  if (delivery.state === "failed") parts.push("NOT delivered");
  return parts.join(" · ");
}

export function commitInWords(commit: string): string {
  return `commit ${shortCommit(commit)}`;
}

function skipInWords({ reason, count, lastSlot }: Skip, timeZone: string): string {
  if (count === 1) return `skipped: ${SKIP_REASONS[reason]}`;
  const slots = count === null ? "more than 100 slots" : counted(count, "slot");
  return `skipped ${slots}, up to ${slotInWords(lastSlot, timeZone)}: ${SKIP_REASONS[reason]}`;
}
