import { writeFile } from "node:fs/promises";
import { messageOf } from "../../host/errors";
import { nameSome } from "../../present/plain-text";
import type { Adoption } from "../../protocol/coding";
import { BridgeError, invalidInput, option, type Wording, wording } from "../../protocol/errors";
import { requireId } from "../git/git";
import type { Conflict } from "../git/merge";
import { pathsOf } from "../git/scanner";
import { startingPoint } from "../snapshots/starting-point";
import type { CommitStore } from "../snapshots/store";
import type { AsUser } from "./as-user";
import { currentBranch, markConflicts, moveCheckout, stagedFiles, unchanged } from "./checkout";
import { asOneStep, hasWork, haveSameFiles, mergeStep, mergeWork, type Step } from "./work";

export type AdoptionMethod =
  | { as: "commit"; branch: string; message: string; withUncommitted?: boolean }
  | { as: "merge"; message: string }
  | { as: "patch"; file: string }
  | { as: "apply"; leaveConflicts?: boolean };

/** A result that `Workspace.keep` has kept. */
export interface Result extends Step {
  /** If the base holds changes that were uncommitted: the HEAD that they were on. */
  uncommittedOn?: string | null;
  /** The work of the runs that it follows up, and last its own. */
  steps?: Step[];
  /** The steps of each follow-up that has been adopted, and may have changed it further. */
  followUps?: Step[][];
  /** The commits that adopting it has made before. */
  adoptedAs?: string[];
}

/** A commit that is about to be made. `commit` is in the store, and stands for its files. */
export interface Proposal {
  parent: string;
  commit: string;
  branch: string;
  message: string;
  /** Its files without the agents' work, if the parent has that of an earlier run. */
  withoutWork?: string;
}

export interface Committer {
  asUser: AsUser;
  /** Throws if it must not be committed. It may change the files and the message. */
  vet(proposal: Proposal): Promise<Proposal>;
  /** What the user can do if the change conflicts with their commits. */
  onConflict: Wording;
}

export interface Adopted extends Pick<
  Adoption,
  "commit" | "branch" | "baseMoved" | "alreadyThere" | "conflicts" | "replaced" | "undo"
> {
  /** A commit in the store with the files that the user now has, or will have from the patch. */
  files: string;
}

type Placed = Omit<Adopted, "baseMoved"> & { parent?: string };

/** Works with or without the workspace. Repeating it changes nothing more. */
export async function adopt(
  store: CommitStore,
  result: Result,
  method: AdoptionMethod,
  committer: Committer,
): Promise<Adopted> {
  const { git, user } = store;
  if (!(await git.resolveCommit(requireId(result.commit)))) {
    throw new BridgeError("not_found", `${user.root} does not have the commit ${result.commit}.`);
  }
  if (await haveSameFiles(store, result.base, result.commit)) {
    throw invalidInput("The result changes no file, so there is nothing to adopt.");
  }
  const head = await user.git.resolveCommit("HEAD");
  const { parent, ...placed } = await place(store, result, method, committer);
  const hasMoved = head && head !== parent && !(await haveSameFiles(store, head, result.base));
  const base = result.uncommittedOn ?? result.base;
  return { ...placed, baseMoved: hasMoved ? await movement(store, base, head) : null };
}

function place(store: CommitStore, result: Result, method: AdoptionMethod, committer: Committer) {
  switch (method.as) {
    case "commit":
      return onNewBranch(store, result, method, committer);
    case "merge":
      return onCurrentBranch(store, result, method.message, committer);
    case "apply":
      return inWorkingFiles(store, result, method.leaveConflicts ?? false);
    case "patch":
      return asPatch(store, result, method.file);
  }
}

async function movement({ git }: CommitStore, base: string, head: string) {
  if (head === base) return null;
  const newCommits = Number(await git.text(["rev-list", "--count", `${base}..${head}`]));
  return { head, newCommits, containsBase: await git.isAncestor(base, head) };
}

async function mergeResult(store: CommitStore, result: Result, onto: string) {
  for (const steps of result.followUps ?? []) {
    if (await hasWork(store, steps, onto)) {
      return { merged: onto, conflicts: [], missing: [], replaced: [] };
    }
  }
  return mergeWork(store, result.steps ?? [result], onto);
}

function conflictIn(conflicts: Conflict[], withWhat: string, advice: Wording): BridgeError {
  const paths = nameSome(pathsOf(conflicts));
  return unchanged(`The change conflicts with ${withWhat} in: ${paths}.`, advice);
}

/** `files` is any commit in the store, and the user's repository has `parent`. */
async function commitAsUser(
  { git, repository, user }: CommitStore,
  asUser: AsUser,
  { parent, commit: files, message }: Omit<Proposal, "branch">,
): Promise<string> {
  const tree = await git.treeOf(files);
  // Sent without its history, which may hold uncommitted work.
  const carrier = await git.commitTree({ tree, parents: [parent], message: "Files" });
  await repository.sendTo(user, carrier, parent);
  return asUser.commit(tree, parent, message);
}

/** What a new branch is made of. On a committed base, that is exactly what was tested. */
async function startOfBranch(store: CommitStore, result: Result, withUncommitted: boolean) {
  const { uncommittedOn, base, commit } = result;
  const steps = result.steps ?? [result];
  if (!uncommittedOn || withUncommitted) {
    return { parent: base, commit, withoutWork: (await asOneStep(store, steps)).base };
  }
  // The user may have committed that work since.
  const head = await store.user.git.resolveCommit("HEAD");
  const parent = head && (await store.git.isAncestor(uncommittedOn, head)) ? head : uncommittedOn;
  const { merged, conflicts } = await mergeWork(store, steps, parent);
  if (conflicts.length === 0) return { parent, commit: merged };
  throw new BridgeError(
    "conflict",
    wording`The change builds on your uncommitted work in: ${nameSome(pathsOf(conflicts))}. Nothing was changed. For a new branch that has that work too, add ${option("withUncommitted")}. Or apply it to your working files, or commit that work and adopt it again.`,
  );
}

async function onNewBranch(
  store: CommitStore,
  result: Result,
  { branch, message, withUncommitted = false }: AdoptionMethod & { as: "commit" },
  committer: Committer,
): Promise<Placed> {
  const { user } = store;
  const { git } = user;
  const ref = `refs/heads/${branch}`;
  if (/^(-|HEAD$)/.test(branch) || (await git.ask(["check-ref-format", ref])) === undefined) {
    throw invalidInput(`"${branch}" is not a valid name for a branch. Choose another.`);
  }
  const existing = await git.resolveCommit(ref);
  if (existing && result.adoptedAs?.includes(existing)) {
    return { commit: existing, branch, files: existing, alreadyThere: true };
  }
  const start = await startOfBranch(store, result, withUncommitted);
  if (existing && (await haveSameFiles(store, existing, start.commit))) {
    return { commit: existing, branch, files: existing, alreadyThere: true };
  }
  if (existing || branch === (await user.currentBranch())) {
    throw new BridgeError(
      "conflict",
      wording`The branch "${branch}" exists. Choose another name with ${option("branch")}.`,
    );
  }
  if (await haveSameFiles(store, start.parent, start.commit)) {
    throw unchanged("Your commits already have the change, so a new branch would add nothing.");
  }

  await user.identity();
  const { asUser } = committer;
  const vetted = await committer.vet({ ...start, branch, message });
  let { parent } = start;
  if (withUncommitted && result.uncommittedOn) {
    const own = { parent: result.uncommittedOn, commit: parent, message: "Uncommitted changes" };
    parent = await commitAsUser(store, asUser, own);
  }
  const commit = await commitAsUser(store, asUser, { ...vetted, parent });
  const created = await git.attempt(["update-ref", ref, commit, ""]);
  if (created.exitCode !== 0) {
    throw new BridgeError("conflict", `${created.stderr}. Choose another name for the branch.`);
  }
  return { commit, branch, files: commit, parent };
}

/** The commit is made and tested elsewhere, so the checkout takes a finished one, or nothing. */
async function onCurrentBranch(
  store: CommitStore,
  result: Result,
  message: string,
  committer: Committer,
): Promise<Placed> {
  const { branch, head } = await currentBranch(store);
  const { merged, conflicts, missing, replaced } = await mergeResult(store, result, head);
  if (conflicts.length > 0) throw conflictIn(conflicts, branch, committer.onConflict);
  if (await haveSameFiles(store, merged, head)) {
    return { commit: head, branch, files: head, alreadyThere: true };
  }

  /** The user's edits stay what they are: staged, or not. */
  async function carry(files: string, final: string): Promise<Step> {
    if (await haveSameFiles(store, files, head)) return { base: files, commit: final };
    const work = await mergeWork(store, missing, files);
    const rewritten = await mergeStep(store, { base: merged, commit: final }, work.merged);
    const inTheWay = [...work.conflicts, ...rewritten.conflicts];
    if (inTheWay.length === 0) return { base: files, commit: rewritten.merged };
    const advice = wording`Commit or stash them first, or apply the change with ${option("leaveConflicts")}.`;
    throw conflictIn(inTheWay, "your uncommitted edits", advice);
  }
  const localWork = async (final: string) => ({
    working: await carry((await startingPoint(store)).commit, final),
    index: await carry(await stagedFiles(store), final),
  });

  // Before the tests, to fail early, and again after them, since the user may have worked on.
  await localWork(merged);
  await store.user.identity();
  const vetted = await committer.vet({ parent: head, commit: merged, branch, message });
  const commit = await commitAsUser(store, committer.asUser, vetted);
  const now = await currentBranch(store);
  if (now.branch !== branch || now.head !== head) {
    throw unchanged(`${branch} moved, or you left it, while the commit was checked. Adopt again.`);
  }
  const undo = { ...(await localWork(commit)), branch: { base: head, commit } };
  await moveCheckout(store, { ...undo, branch: { ...undo.branch, name: branch, reason: "adopt" } });
  return { commit, branch, files: commit, replaced, undo };
}

async function inWorkingFiles(
  store: CommitStore,
  result: Result,
  leaveConflicts: boolean,
): Promise<Placed> {
  const { commit: before } = await startingPoint(store);
  const index = await stagedFiles(store);
  const { merged, conflicts, replaced } = await mergeResult(store, result, before);
  const placed = { commit: null, branch: null, files: merged, replaced };
  const working = { base: before, commit: merged };
  if (conflicts.length === 0) {
    if (await haveSameFiles(store, merged, before)) return { ...placed, alreadyThere: true };
    await moveCheckout(store, { working });
    return { ...placed, undo: { working } };
  }
  if (!leaveConflicts) {
    const advice = wording`To resolve it in your merge tool, add ${option("leaveConflicts")}.`;
    throw conflictIn(conflicts, "your working files", advice);
  }
  await moveCheckout(store, { working });
  await markConflicts(store, conflicts);
  const undo = { working, index: { base: index, commit: index } };
  return { ...placed, conflicts: pathsOf(conflicts), undo };
}

/** For the working files as they are, if it fits them. Otherwise it is the whole work as it was made. */
async function asPatch(store: CommitStore, result: Result, file: string): Promise<Placed> {
  // A patch can be had whatever state the checkout is in.
  const { commit: working } = await startingPoint(store).catch(() => ({ commit: result.commit }));
  const { merged, conflicts } = await mergeResult(store, result, working);
  const fits = conflicts.length === 0 && !(await haveSameFiles(store, merged, working));
  const { base, commit } = fits
    ? { base: working, commit: merged }
    : await asOneStep(store, result.steps ?? [result]);
  const patch = await store.commits.patch(base, commit);
  await writeFile(file, patch, { flag: "wx" }).catch((error: unknown) => {
    throw new BridgeError("conflict", `${messageOf(error)}. Name a new file for the patch.`);
  });
  const misfits = conflicts.length > 0 && { conflicts: pathsOf(conflicts) };
  return { commit: null, branch: null, files: commit, ...misfits };
}
