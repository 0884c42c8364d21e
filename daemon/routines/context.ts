import type { Clock } from "../host/clock";
import type { Logger } from "../host/log";
import type { Detail } from "../protocol/collaboration";
import type { LimitHold, ThreadTurn } from "../protocol/conversation";
import type { Outcome, Receipt, Routine, Task } from "../protocol/routine";
import type { EventSink } from "../store/event-log";
import type { Store } from "../store/store";
import type { Records, RoutineRecord } from "./records";
import type { ReviewMark } from "./review-mark";

/** What a run produced, in full. */
export type Result =
  | { turn: ThreadTurn; limit?: LimitHold }
  | { collaboration: Detail; artifact: { path: string; content: string } | null };

/** Where a run's work stands. */
export interface Standing {
  outcome: Outcome;
  summary: string | null;
  generation?: number | null;
  result?: Result;
  /** Set by a review that has completed. */
  reviewed?: ReviewMark;
}

/** What ties a receipt to its work. */
export type Work = Partial<
  Pick<Receipt, "thread" | "turn" | "collaboration" | "commit" | "generation">
>;

/** Does one kind of task. */
export interface Runner<Kind extends Task = Task> {
  /** The task with its open choices made. Throws a BridgeError if it could not run today. */
  check(task: Kind): Promise<Kind>;
  /** Where its first review starts, if it is one that follows a branch. */
  firstMark?(task: Kind, now: number): Promise<ReviewMark | null>;
  /** Called again for the same receipt, it gives the same work. Undefined if there is none to do. */
  start(task: Kind, receipt: Receipt, routine: RoutineRecord): Promise<Work | undefined>;
  look(task: Kind, receipt: Receipt, routine: RoutineRecord): Promise<Standing> | Standing;
  stop(work: Work): Promise<unknown>;
  /** Deletes what only this receipt needed. */
  discard?(receipt: Receipt): Promise<void>;
}

export interface Report {
  /** Names this report for good. Its outcome comes back through `Routines.delivered`. */
  key: string;
  destination: string;
  /** As it stands after this run, which may have paused it. */
  routine: Routine;
  receipt: Receipt;
  result: Result | undefined;
}

/** Takes reports to a destination. */
export interface Courier {
  /** Throws a BridgeError if nothing could reach it. */
  check(destination: string): Promise<void>;
  /** Only inside `store.write`, so that a run cannot end without its report being queued. */
  queue(report: Report): void;
}

export interface RoutineOptions {
  store: Store;
  events: EventSink;
  clock: Clock;
  log: Logger;
  runners: Record<Task["kind"], Runner>;
  courier: Courier;
}

export interface Context extends RoutineOptions {
  records: Records;
}
