import { describeInstructions } from "../coding/describe";
import { fenced, quoted } from "../text";
import type { SnapshotRecord } from "./capture";

/** In every prompt. */
export function describeSnapshot({ subfolder }: SnapshotRecord): string {
  const start = subfolder
    ? ` The user started from ${quoted(subfolder)}; paths start at the root.`
    : "";
  return `You have a read-only snapshot of the user's repository: use file_list, file_search and file_read.${start}`;
}

/** What a seat is told once. */
export function snapshotNews({ instructions, diff }: SnapshotRecord): string[] {
  const change = `The change under review, which the snapshot includes:\n${fenced(diff)}`;
  return [...instructions.map(describeInstructions), ...(diff === "" ? [] : [change])];
}
