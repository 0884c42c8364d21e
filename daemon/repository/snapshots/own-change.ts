// Tells an agent's change to a checkout from what its user did there before, between and after.
import { homedir } from "node:os";
import { checkoutAround, isInside, realPath } from "../../host/locations";
import { mergeStep, type Step } from "../adoption/work";
import { isWithin } from "../files/paths";
import { editOf } from "../git/private-repository";
import { type LeftOut, pathsOf } from "../git/scanner";
import { commitOn, emptyCommit } from "./own-commits";
import type { CommitStore } from "./store";
import { type Capture, captureUncommitted } from "./uncommitted";

/** `commit` is a child of `base`, which is `head` or a child of that. */
export interface OwnChange extends Step {
  /** The user's commit that the work was done on. */
  head: string;
  leftOut: LeftOut[];
}

export interface Files extends Capture {
  head: string;
}

/** Without starting Git. A repository of the whole home folder is no project's. */
export function projectRootOf(folder: string): string | undefined {
  const root = checkoutAround(folder);
  return root === undefined || isInside(realPath(homedir()), root) ? undefined : root;
}

export async function headOf(store: CommitStore): Promise<string> {
  return (await store.user.git.resolveCommit("HEAD")) ?? emptyCommit(store);
}

export async function workingFiles(store: CommitStore): Promise<Files> {
  const head = await headOf(store);
  return { head, ...(await captureUncommitted(store, head)) };
}

/**
 * The files as they are `now`, less the work. What the user has edited since goes into the base,
 * unless it is an edit of the work itself.
 */
export async function baseAfterEdits(store: CommitStore, work: Step, now: string): Promise<string> {
  const edits = { base: work.commit, commit: now };
  const { merged, conflicts } = await mergeStep(store, edits, work.base, [
    "--strategy-option=ours",
  ]);
  return store.repository.withEdits(
    merged,
    conflicts.map(({ path, ours }) => editOf(path, ours)),
  );
}

/** The same change on the same commit always gives the same ids. */
export async function changeFrom(
  store: CommitStore,
  before: string,
  now: Files,
): Promise<OwnChange> {
  const { git, commits, repository } = store;
  const { head, leftOut } = now;
  // A file that has come to be left out must not pass for a deleted one.
  const withheld = new Set(pathsOf(leftOut));
  const unseen = (await commits.differences(before, now.commit))
    .filter(({ path }) => withheld.has(path))
    .map(({ path, after }) => editOf(path, after));
  const base = await commitOn(
    store,
    head,
    await git.treeOf(await repository.withEdits(before, unseen)),
  );
  return { head, base, commit: await commitOn(store, base, await git.treeOf(now.commit)), leftOut };
}

/** Only what it does to these files and folders, which are named from the root. */
export async function partOf(store: CommitStore, { base, commit }: Step, paths: string[]) {
  const edits = (await store.commits.differences(base, commit))
    .filter(({ path }) => paths.some((wanted) => isWithin(path, wanted)))
    .map(({ path, after }) => editOf(path, after));
  const files = await store.repository.withEdits(base, edits);
  return commitOn(store, base, await store.git.treeOf(files));
}

/** Two changes do the same to a file if, and only if, they have its line here in common. */
export async function effectsOf({ commits }: CommitStore, { base, commit }: Step) {
  const differences = await commits.differences(base, commit);
  return differences.map(({ path, before, after }) => JSON.stringify([path, before, after]));
}
