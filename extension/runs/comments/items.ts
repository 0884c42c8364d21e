import { standingOf } from "../../../daemon/present/review-wording";
import { isOver } from "../../../daemon/present/run";
import { awaitsAnswer } from "../../../daemon/present/states";
import { actorName } from "../../../daemon/present/wording";
import type { Detail, LedgerItem } from "../../../daemon/protocol/collaboration";
import type { CodeFinding } from "../../../daemon/protocol/review";

/** What the user can do about an item. The manifest's menus match on it. */
export type ItemRole = "consent" | "question" | "comment" | "dispute" | "settled";

export function waitsForUser(run: Detail, { kind, status }: LedgerItem): boolean {
  return kind === "question" && status === "open" && !isOver(run);
}

/** A consent's first line is its question. */
export function firstLineOf({ text }: LedgerItem): string {
  return text.split("\n", 1).join("");
}

/** Such as "2 agreed, 1 disputed". */
export function findingCounts(findings: CodeFinding[]): string {
  const counts = ["agreed", "disputed", "unjudged", "dismissed"].flatMap((name) => {
    const count = findings.filter((finding) => standingOf(finding) === name).length;
    return count > 0 ? `${count} ${name}` : [];
  });
  return counts.join(", ") || "none";
}

export function roleOf(run: Detail, item: LedgerItem): ItemRole {
  if (item.status !== "open" || isOver(run)) return "settled";
  if (item.kind === "question") return item.raisedBy === "bridge" ? "consent" : "question";
  return item.kind === "comment" ? "comment" : "dispute";
}

/** Such as "blocking" or "closed by codex". */
export function itemStanding(run: Detail, item: LedgerItem): string {
  if (item.status === "dissent") return "recorded as dissent";
  if (item.closedBy !== null) return `closed by ${actorName(run, item.closedBy)}`;
  if (awaitsAnswer(item)) return isOver(run) ? "not answered" : "awaiting the agents";
  if (item.assessment) return `${item.assessment.severity}, ${item.assessment.standing}`;
  if (item.kind === "question") return isOver(run) ? "not answered" : "waiting for you";
  if (item.raisedBy === "user") return "answered";
  return item.blocking ? "blocking" : "not blocking";
}

export function kindName({ kind, raisedBy }: LedgerItem): string {
  return raisedBy === "bridge" ? "consent" : kind;
}

/** A review's finding goes by its number in the list, here as in the result. */
export function shownId({ findings }: Detail, { id }: LedgerItem): string {
  return findings.find(({ item }) => item === id)?.id ?? id;
}
