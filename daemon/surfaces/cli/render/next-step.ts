import { join } from "node:path";
import type { Detail, LedgerItem, Summary } from "../../../protocol/collaboration";
import { dateAndTime } from "../../../protocol/wording";
import type { Line } from "../output";
import { itemLines } from "./ledger";

/** Why a run stands where it does, and what to type next. */
export function nextStepLines(run: Summary): Line[] {
  const cause: Line[] = run.cause ? [{ quote: run.cause.message }] : [];
  const resume = `agent-bridge continue ${run.id}`;
  switch (run.status) {
    case "running":
      return [`Follow it: agent-bridge watch ${run.id}`];
    case "waiting":
      return [...waitingReason(run), `See what is open: agent-bridge collaboration ${run.id}`];
    case "paused":
      return run.resumeAt === null
        ? ["Paused.", ...cause, `Resume it: ${resume}`]
        : [`Paused until ${dateAndTime(run.resumeAt)}.`, ...cause, `Try now: ${resume}`];
    case "completed":
      return [
        `Completed: both ${run.scripted ? "seats (scripted)" : "agents"} approved ${run.mode === "review" ? "the list of findings, not the code" : `version ${run.draftVersion}`}.`,
        `Result: ${join(run.dir, "final.md")}`,
        ...(run.mode === "collaborative_coding"
          ? [
              `Its tests passed. Take the change as a new branch: agent-bridge adopt ${run.id}`,
              `Or into your working files: agent-bridge adopt ${run.id} --apply`,
            ]
          : []),
      ];
    case "degraded":
      return [
        "Degraded: the result is NOT approved.",
        ...cause,
        `Best effort: ${join(run.dir, "best-effort.md")}`,
        `Go on with a renewed budget: ${resume}`,
      ];
    case "cancelled":
      return ["Cancelled: nothing was approved."];
  }
}

/** What a waiting run needs from the user, each with the command that gives it. */
export function waitingLines(run: Detail): Line[] {
  const open = run.ledger.filter((item) => item.status === "open");
  const questions = open.filter((item) => item.kind === "question");
  const items = questions.length > 0 ? questions : open.filter((item) => item.blocking);
  return [
    ...waitingReason(run),
    ...items.flatMap((item) => [...itemLines(run, item), ...decideHint(run, item)]),
  ];
}

/** Nothing for an item, or a run, that is past deciding. */
export function decideHint(run: Summary, item: LedgerItem): Line[] {
  if (item.status !== "open" || run.status === "completed" || run.status === "cancelled") return [];
  if (item.raisedBy === "bridge")
    return [`  Answer it: agent-bridge decide ${run.id} ${item.id} yes (or no)`];
  const [verb, text] = item.kind === "question" ? ["Answer", "answer"] : ["Settle", "decision"];
  return [`  ${verb} it: agent-bridge decide ${run.id} ${item.id} "your ${text}"`];
}

export function waitingReason(run: Summary): Line[] {
  return ["Waiting for you.", ...(run.cause ? [{ quote: run.cause.message }] : [])];
}
