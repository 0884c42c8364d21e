import type { CommandRun } from "../protocol/coding";
// What the state of a ledger item, a finding, a turn or a routine's run means.
import type { Detail, LedgerItem } from "../protocol/collaboration";
import type { ThreadTurnStatus } from "../protocol/conversation";
import { type Severity, severitySchema } from "../protocol/review";
import type { Outcome } from "../protocol/routine";

/** The user has had the last word on an open item, so an agent owes an answer. */
export function awaitsAnswer({ status, raisedBy, responses }: LedgerItem): boolean {
  return status === "open" && (responses.at(-1)?.by ?? raisedBy) === "user";
}

export function isAtLeast(severity: Severity, floor: Severity): boolean {
  return severitySchema.options.indexOf(severity) >= severitySchema.options.indexOf(floor);
}

export function hasEnded(status: ThreadTurnStatus): boolean {
  return status !== "queued" && status !== "running";
}

export function isOpen(outcome: Outcome): boolean {
  return ["running", "waiting", "paused", "held"].includes(outcome);
}

export function isSuccess(outcome: Outcome): boolean {
  return outcome === "completed" || outcome === "quiet" || outcome === "approved";
}

/** Failures that the user has accepted do not count against a run of the tests. */
export function hasPassed(run: Pick<CommandRun, "outcome"> | undefined): boolean {
  return run?.outcome === "passed" || run?.outcome === "known_failures";
}

export function openQuestions({ ledger }: Pick<Detail, "ledger">): LedgerItem[] {
  return ledger.filter(({ kind, status }) => kind === "question" && status === "open");
}

export function blockingItems({ ledger }: Pick<Detail, "ledger">): LedgerItem[] {
  return ledger.filter(({ blocking, status }) => blocking && status === "open");
}
