import { nameSome } from "../../../present/plain-text";
import type { Instructions } from "../../../repository/git/instructions";
import type { LeftOut } from "../../../repository/git/scanner";
import type { SnapshotRecord } from "../state/repository-records";
import type { StoredRun } from "../state/stored-run";
import { fenced, quoted } from "../text";

/** In every prompt. */
export function describeSnapshot({ subfolder, shell, shellNote }: SnapshotRecord): string {
  const test = shell?.commands.test;
  const where = shell?.commands.folder ? `, in ${quoted(shell.commands.folder)}` : "";
  return [
    "You have a read-only snapshot of the user's repository: use file_list, file_search and file_read.",
    subfolder && `The user started from ${quoted(subfolder)}; paths start at the root.`,
    shell
      ? "command_run works in a scratch copy of your own, where you may change anything. Run the code rather than trace it by hand."
      : "You cannot run anything, so state no output as if you had seen it.",
    !shellNote && test && `Its tests probably run with ${quoted(test)}${where}.`,
    shell && shellNote && "Its dependencies are not installed.",
  ]
    .filter(Boolean)
    .join(" ");
}

export function snapshotCaveats(stored: StoredRun, snapshot: SnapshotRecord): string[] {
  const { leftOut, shell, shellNote } = snapshot;
  const { run } = stored;
  const hasRun = stored
    .all("runs")
    .some(({ purpose }) => ["agent", "reproduction"].includes(purpose));
  // What a run of release 0.1.0 says of itself is in its receipt, and stays as it is.
  const isSettled = run.depth !== undefined && (shell === null || run.status === "completed");
  const nothing = isSettled && !hasRun && "Nothing was run: all of this is known by reading alone.";
  const onRunning = [nothing, shellNote].filter(Boolean).join(" ");
  return [...leftOutCaveats(leftOut), ...(onRunning ? [onRunning] : [])];
}

/** What a seat is told once. */
export function snapshotNews({ instructions, leftOut }: SnapshotRecord): string[] {
  return [...instructions.map(describeInstructions), ...leftOutCaveats(leftOut).map(quoted)];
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
