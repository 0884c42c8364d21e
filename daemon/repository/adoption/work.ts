// Merges a run's work, with that of the runs which it follows up, into any files.
import { attemptMerge, type MergeAttempt } from "../git/merge";
import { pathsOf } from "../git/scanner";
import type { CommitStore } from "../snapshots/store";

/** What one run changed. */
export interface Step {
  base: string;
  commit: string;
  /** It has been brought to the checkout, where the user may have edited it since. */
  wasTaken?: boolean;
  /** What adopting it has changed in the working files, and on the current branch. */
  placed?: Step[];
}

export interface MergedWork extends MergeAttempt {
  /** The steps that the files lacked. */
  missing: Step[];
  /** Where the user's own edits stand in the place of an earlier step's. */
  replaced: string[];
}

/** A three-way merge of the step alone into the files of a commit, whatever its history. */
export async function mergeStep(
  { git, repository }: CommitStore,
  { base, commit }: Step,
  onto: string,
  options: string[] = [],
): Promise<MergeAttempt> {
  if (base === commit) return { merged: onto, conflicts: [] };
  const [before, ours, theirs] = await Promise.all([
    git.treeOf(base),
    git.treeOf(onto),
    git.treeOf(commit),
  ]);
  if (ours === theirs || before === theirs) return { merged: onto, conflicts: [] };
  if (ours === before) return { merged: commit, conflicts: [] };
  const onBase = (tree: string) => git.commitTree({ tree, parents: [base], message: "A side" });
  const style = { options, label: "AGENTS_HEAD" } as const;
  return attemptMerge(repository, await onBase(ours), await onBase(theirs), style);
}

/** `steps` are oldest first. Those that the files have already are not merged again. */
export async function mergeWork(
  store: CommitStore,
  steps: Step[],
  onto: string,
): Promise<MergedWork> {
  if (await isAsPlaced(store, steps, onto)) {
    return { merged: onto, conflicts: [], missing: [], replaced: [] };
  }
  let present = steps.length - 1;
  while (present > 0 && !(await hasWork(store, steps.slice(0, present), onto))) present--;
  const missing = steps.slice(present);
  const had = present > 0 && (await asOneStep(store, steps.slice(0, present)));
  const replaced = had ? pathsOf((await mergeStep(store, had, onto)).conflicts) : [];

  let merged = onto;
  for (const step of missing) {
    const attempt = await mergeStep(store, step, merged);
    if (attempt.conflicts.length > 0) {
      // A later step may have taken back what conflicts, and a merge tool needs a single merge.
      const whole = await mergeStep(store, await asOneStep(store, missing), onto);
      return { ...whole, missing, replaced };
    }
    merged = attempt.merged;
  }
  return { merged, conflicts: [], missing, replaced };
}

/** Judged by content, since the user may have committed, rebased or discarded it. */
export async function hasWork(store: CommitStore, steps: Step[], files: string): Promise<boolean> {
  const last = steps.at(-1);
  if (!last || (await isAsPlaced(store, steps, files))) return true;
  const options = last.wasTaken ? ["--strategy-option=ours"] : [];
  // A step that only takes something back looks present in files that never had any of it.
  for (const step of steps.length > 1 ? [last, await asOneStep(store, steps)] : steps) {
    const { merged, conflicts } = await mergeStep(store, step, files, options);
    if (conflicts.length > 0 || !(await haveSameFiles(store, merged, files))) return false;
  }
  return true;
}

/**
 * Whether each file of the work is still as an adoption left it. A second merge cannot always tell:
 * a hook may have rewritten the change, and Git may line up repeated lines in another way.
 */
async function isAsPlaced({ commits }: CommitStore, steps: Step[], files: string) {
  const changedBy = async ({ base, commit }: Step) =>
    pathsOf(await commits.differences(base, commit));
  for (const placed of steps.at(-1)?.placed ?? []) {
    const edited = new Set(await changedBy({ base: placed.commit, commit: files }));
    const touched = await Promise.all([...steps, placed].map(changedBy));
    if (!touched.flat().some((path) => edited.has(path))) return true;
  }
  return false;
}

/** Without any commits of the user's own that came between the steps. */
export async function asOneStep(store: CommitStore, steps: Step[]): Promise<Step> {
  const [last, ...earlier] = steps.toReversed();
  if (!last) throw new Error("There is no step.");
  let { base } = last;
  for (const step of earlier) {
    const { merged, conflicts } = await mergeStep(store, reversed(step), base);
    base = conflicts.length > 0 ? step.base : merged;
  }
  return { base, commit: last.commit };
}

export function reversed({ base, commit }: Step): Step {
  return { base: commit, commit: base };
}

export async function haveSameFiles({ git }: CommitStore, one: string, other: string) {
  return one === other || (await git.treeOf(one)) === (await git.treeOf(other));
}
