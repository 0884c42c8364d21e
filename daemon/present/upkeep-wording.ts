// How every surface puts disk use and cleaning into words.
import prettyBytes from "pretty-bytes";
import type { codingMethods } from "../protocol/coding-api";
import type { ResultOf } from "../protocol/method";
import type { DiskUse } from "../protocol/upkeep-api";
import { shortCommit } from "./coding-wording";
import { counted, dateAndTime } from "./wording";

export type Cleaned = ResultOf<typeof codingMethods.cleanMany>;

export const CLEANING_OUTCOMES: Record<Cleaned["runs"][number]["outcome"], string> = {
  removed: "Removed",
  removable: "Would remove",
  refused: "Refused",
  unfinished: "Left",
};

export function diskInWords({ bytes, measuredAt, measuring }: DiskUse): string {
  if (bytes === null) return "too many files to count at once; the daemon counts in the background";
  const { total, ...parts } = bytes;
  const sizes = Object.entries(parts).map(([part, size]) => `${part} ${prettyBytes(size)}`);
  const age = measuring && measuredAt !== null ? `, as of ${dateAndTime(measuredAt)}` : "";
  return `${prettyBytes(total)} (${sizes.join(", ")})${age}`;
}

export function cleaningInWords({ dryRun, runs }: Cleaned): string {
  if (runs.length === 0) return "No run that has worktrees matches.";
  const freed = runs.filter(({ problem }) => problem === null);
  const worktrees = `the worktrees of ${counted(freed.length, "run")}`;
  return dryRun ? `Without --dry-run, this removes ${worktrees}.` : `Removed ${worktrees}.`;
}

export function keptInWords({ ref, commit, repository }: Cleaned["runs"][0]["kept"][0]): string {
  return `Kept ${shortCommit(commit)} as ${ref}${repository ? ` in ${repository}` : ""}`;
}
