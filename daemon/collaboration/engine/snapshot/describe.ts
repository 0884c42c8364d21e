import type { Instructions } from "../../../repository/git/instructions";
import type { LeftOut } from "../../../repository/git/scanner";
import { nameSome } from "../../../repository/git/user-repository";
import type { SnapshotRecord } from "../state/repository-records";
import { fenced, quoted } from "../text";

/** In every prompt. */
export function describeSnapshot({ subfolder }: SnapshotRecord): string {
  const start = subfolder
    ? ` The user started from ${quoted(subfolder)}; paths start at the root.`
    : "";
  return `You have a read-only snapshot of the user's repository: use file_list, file_search and file_read.${start}`;
}

/** What a seat is told once. */
export function snapshotNews({ instructions, diff, leftOut }: SnapshotRecord): string[] {
  const change = `The change under review, which the snapshot includes:\n${fenced(diff)}`;
  return [
    ...instructions.map(describeInstructions),
    ...leftOutCaveats(leftOut).map(quoted),
    ...(diff === "" ? [] : [change]),
  ];
}

export function describeInstructions({ path, text, truncated, folder }: Instructions): string {
  const scope = folder === undefined ? "agents" : `work in ${quoted(folder)}`;
  const heading = `The repository's guidance for ${scope}, ${quoted(path)}`;
  if (text === "" && truncated) return `${heading}: read it with file_read before you work there.`;
  return `${heading}${truncated ? " (its start; read the rest with file_read)" : ""}:\n${fenced(text)}`;
}

export function leftOutCaveats(files: LeftOut[]): string[] {
  const reasons = [...new Set(files.map(({ reason }) => reason))];
  return reasons.map((reason) => {
    const paths = files.filter((file) => file.reason === reason).map(({ path }) => path);
    return `Left out of what the agents see: ${nameSome(paths)} (${reason}).`;
  });
}
