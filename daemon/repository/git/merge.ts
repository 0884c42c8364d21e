import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { BridgeError } from "../../protocol/errors";
import type { Version } from "./commit-reader";
import type { PrivateRepository } from "./private-repository";
import { pathsOf } from "./scanner";

export interface Conflict {
  path: string;
  /** Null where that side has no such file. */
  ours: Version | null;
  theirs: Version | null;
  base?: Version;
}

export interface MergeAttempt {
  /** A commit on no branch that holds the merged files, conflict markers included. */
  merged: string;
  conflicts: Conflict[];
}

interface MergeStyle {
  options?: string[];
  /** Stands for `theirs` in conflict markers. Git takes only a name like its own MERGE_HEAD. */
  label?: `${Uppercase<string>}_HEAD`;
}

/**
 * Merges two commits without touching a worktree or a branch. `git merge-tree --write-tree` would
 * do the same, but needs Git 2.38, which Ubuntu 22.04 lacks.
 */
export function attemptMerge(
  repository: PrivateRepository,
  ours: string,
  theirs: string,
  { options = [], label }: MergeStyle = {},
): Promise<MergeAttempt> {
  return repository.withScratchFolder(async (scratch) => {
    // Git takes missing files for unchanged, so an empty folder will do as the work tree.
    const workTree = join(scratch, "tree");
    await mkdir(workTree);
    await writeFile(join(scratch, "HEAD"), `${ours}\n`);
    if (label) await writeFile(join(scratch, label), `${theirs}\n`);
    await writeFile(join(scratch, "commondir"), `${repository.dir}\n`);
    const git = repository.git.with({
      env: { GIT_DIR: scratch, GIT_WORK_TREE: workTree },
      config: ["merge.directoryRenames=false"],
    });
    await git.text(["read-tree", ours]);
    const plain = ["--no-commit", "--no-ff", "--no-stat"];
    const merge = await git.attempt(["merge", ...plain, ...options, label ?? theirs]);

    const conflicts = parseConflicts(await git.fields(["ls-files", "--unmerged", "-z"]));
    if (conflicts.length > 0) {
      await git.onPaths(["update-index", "--add", "--remove"], pathsOf(conflicts));
    } else if (merge.exitCode !== 0) {
      throw new BridgeError("conflict", `Git could not merge these commits: ${merge.stderr}`);
    }
    const tree = await git.text(["write-tree", "--missing-ok"]);
    const merged = await git.commitTree({ tree, parents: [ours], message: "Merging" });
    return { merged, conflicts };
  });
}

function parseConflicts(stages: string[]): Conflict[] {
  const conflicts = new Map<string, Conflict>();
  for (const line of stages) {
    const [mode = "", id = "", stage] = line.split(/[ \t]/, 3);
    const path = line.slice(line.indexOf("\t") + 1);
    const conflict = conflicts.get(path) ?? { path, ours: null, theirs: null };
    if (stage === "1") conflict.base = { mode, id };
    if (stage === "2") conflict.ours = { mode, id };
    if (stage === "3") conflict.theirs = { mode, id };
    conflicts.set(path, conflict);
  }
  return [...conflicts.values()];
}
