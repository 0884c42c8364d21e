import type { Status, Summary } from "../protocol/collaboration";
import { type ActionName, actionsOf, type RunState } from "./actions";
import { traitsOf } from "./modes";
import { costInWords, dateAndTime, SCRIPTED_NOTICE } from "./wording";

/** All that is said about how a run stands. A surface formats it, and adds or drops nothing. */
export interface Description {
  isApproved: boolean;
  /** A few words, with no full stop. */
  headline: string;
  /** One sentence that can stand alone. It begins with "Approved" or "NOT APPROVED". */
  outcome: string;
  /** What keeps it from going on. It may quote an agent. */
  blocker: string | null;
  tested: string | null;
  caveats: string[];
  /** Once it is over: what the second agent changed, and what each seat used. */
  account: string[];
  /** What the tests showed, the caveats and the account. */
  notes: string[];
  actions: ActionName[];
}

const NOT_APPROVED: Record<Exclude<Status, "completed">, [headline: string, reason: string]> = {
  running: ["Running", "the agents are still working"],
  waiting: ["Waiting for you", "the run waits for an answer"],
  paused: ["Paused", "the run is paused"],
  degraded: [
    "Best effort, NOT approved",
    "the run stopped early, so its result is only a best effort",
  ],
  cancelled: ["Cancelled: nothing was approved", "the run was cancelled"],
};

export function describeRun(run: Summary & RunState): Description {
  const tested = run.tested ?? null;
  const caveats = [...(run.scripted ? [SCRIPTED_NOTICE] : []), ...run.caveats];
  const account = [run.challenge, isOver(run) && costInWords(run)].filter(
    (line) => typeof line === "string",
  );
  return {
    isApproved: run.status === "completed",
    ...standingInWords(run),
    blocker: run.cause?.message ?? null,
    tested,
    caveats,
    account,
    notes: [...(tested === null ? [] : [tested]), ...caveats, ...account],
    actions: actionsOf(run),
  };
}

export function approvedSubject(run: Pick<Summary, "mode" | "draftVersion">): string {
  if (traitsOf(run).isReview) return "the list of findings, not the code";
  return `version ${run.draftVersion}`;
}

function standingInWords(run: Summary): Pick<Description, "headline" | "outcome"> {
  if (run.status === "completed") {
    const approved = `agents approved ${approvedSubject(run)}`;
    return { headline: `Both ${approved}`, outcome: `Approved: both ${approved}.` };
  }
  const [headline, reason] = NOT_APPROVED[run.status];
  const until = run.resumeAt ? ` until ${dateAndTime(run.resumeAt)}` : "";
  return { headline: headline + until, outcome: `NOT APPROVED: ${reason}${until}.` };
}

export function isOver({ status }: Pick<Summary, "status">): boolean {
  return status === "completed" || status === "cancelled";
}

/** The file that holds the result, once there is one. */
export function resultFileOf({ status }: Pick<Summary, "status">): string | undefined {
  if (status === "completed") return "final.md";
  return status === "degraded" ? "best-effort.md" : undefined;
}

/** Whether there is any text to read, approved or not. */
export function hasResult(run: Summary): boolean {
  return run.draftVersion > 0 || run.status === "degraded";
}
