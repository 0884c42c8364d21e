import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { messageOf } from "../../host/errors";
import { BridgeError, option, wording } from "../../protocol/errors";
import { refusal } from "../files/paths";
import { startingPoint } from "../snapshots/starting-point";
import type { CommitStore } from "../snapshots/store";
import { BRIDGE, requireId } from "./git";
import { attemptMerge } from "./merge";
import { pathsOf } from "./scanner";
import { nameSome } from "./user-repository";

const IN_PROGRESS = [
  "MERGE_HEAD",
  "CHERRY_PICK_HEAD",
  "REVERT_HEAD",
  "rebase-merge",
  "rebase-apply",
];

/** It may depend on whether the commit has the very tree that was tested. */
type Message = string | ((isTestedTree: boolean) => string);

export type AdoptionMethod =
  | { as: "commit"; branch: string; message: Message; withUncommitted?: boolean }
  | { as: "merge"; message: Message }
  | { as: "patch"; file: string }
  | { as: "apply" };

/** A result that `Workspace.keep` has kept. */
export interface Result {
  base: string;
  commit: string;
  /** If the base holds changes that were uncommitted: the HEAD that they were on. */
  uncommittedOn?: string | null;
}

export interface Adoption {
  /** The new commit and the branch that it is on; both null if no commit is made. */
  commit: string | null;
  branch: string | null;
  /** Set if the checkout is no longer at the base: the tests did not see its other commits. */
  baseMoved: { head: string; newCommits: number; containsBase: boolean } | null;
}

/** Works with or without the workspace. Repeating a commit or a merge changes nothing more. */
export async function adopt(
  store: CommitStore,
  result: Result,
  method: AdoptionMethod,
): Promise<Adoption> {
  const { git, user } = store;
  if (!(await git.resolveCommit(requireId(result.commit)))) {
    throw new BridgeError("not_found", `${user.root} does not have the commit ${result.commit}.`);
  }
  if ((await git.treeOf(result.base)) === (await git.treeOf(result.commit))) {
    throw refusal("The result changes no file, so there is nothing to adopt.");
  }
  const baseMoved = await movement(store, result.uncommittedOn ?? result.base);
  switch (method.as) {
    case "commit":
      return { ...(await asCommit(store, result, method)), baseMoved };
    case "merge":
      return { ...(await asMerge(store, result, method.message)), baseMoved };
    case "apply":
      await asApplied(store, result);
      return { commit: null, branch: null, baseMoved };
    case "patch":
      await asPatch(store, result, method.file);
      return { commit: null, branch: null, baseMoved };
  }
}

async function movement({ git, user }: CommitStore, base: string): Promise<Adoption["baseMoved"]> {
  const head = await user.git.resolveCommit("HEAD");
  if (!head || head === base) return null;
  const newCommits = Number(await git.text(["rev-list", "--count", `${base}..${head}`]));
  return { head, newCommits, containsBase: await git.isAncestor(base, head) };
}

/** A three-way merge of the agents' change alone into the files of a commit, whatever its history. */
async function mergeInto({ git, repository }: CommitStore, result: Result, onto: string) {
  const tree = await git.treeOf(onto);
  const ours = await git.commitTree({ tree, parents: [result.base], message: "Ours", by: BRIDGE });
  return attemptMerge(repository, ours, result.commit);
}

async function treeWithoutUncommitted(store: CommitStore, result: Result, onto: string) {
  const { merged, conflicts } = await mergeInto(store, result, onto);
  if (conflicts.length === 0) return store.git.treeOf(merged);
  throw new BridgeError(
    "conflict",
    wording`The change builds on your uncommitted work in: ${nameSome(pathsOf(conflicts))}. Nothing was changed. For a new branch that has that work too, add ${option("withUncommitted")}. Or apply it to your working files, or commit that work and adopt it again.`,
  );
}

/** What the new commit is made of. On a committed base, that is exactly what was tested. */
async function placeOf(store: CommitStore, result: Result, withUncommitted: boolean) {
  const { uncommittedOn, base, commit } = result;
  if (!uncommittedOn || withUncommitted)
    return { parent: base, tree: await store.git.treeOf(commit) };
  // The user may have committed that work since.
  const head = await store.user.git.resolveCommit("HEAD");
  const parent = head && (await store.git.isAncestor(uncommittedOn, head)) ? head : uncommittedOn;
  return { parent, tree: await treeWithoutUncommitted(store, result, parent) };
}

async function commitAsUser(
  { git, user }: CommitStore,
  result: Result,
  { tree, parents, message }: { tree: string; parents: string[]; message: Message },
): Promise<string> {
  const isTestedTree = tree === (await git.treeOf(result.commit));
  const text = typeof message === "string" ? message : message(isTestedTree);
  return git.commitTree({ tree, parents, message: text, by: await user.identity() });
}

async function asCommit(
  store: CommitStore,
  result: Result,
  method: AdoptionMethod & { as: "commit" },
) {
  const { branch, message, withUncommitted = false } = method;
  const { user } = store;
  const { git } = user;
  const ref = `refs/heads/${branch}`;
  if (/^(-|HEAD$)/.test(branch) || (await git.ask(["check-ref-format", ref])) === undefined) {
    throw refusal(`"${branch}" is not a valid name for a branch. Choose another.`);
  }
  const { parent, tree } = await placeOf(store, result, withUncommitted);
  const existing = await git.resolveCommit(ref);
  if (existing) {
    const sameParent = (await git.resolveCommit(`${existing}^`)) === parent;
    if (sameParent && (await git.treeOf(existing)) === tree) return { commit: existing, branch };
  }
  if (existing || branch === (await user.currentBranch())) {
    throw new BridgeError("conflict", `The branch "${branch}" exists. Choose another name.`);
  }

  const commit = await commitAsUser(store, result, { tree, parents: [parent], message });
  await store.repository.sendTo(user, commit, result.uncommittedOn ?? parent);
  const created = await git.attempt(["update-ref", ref, commit, ""]);
  if (created.exitCode !== 0) {
    throw new BridgeError("conflict", `${created.stderr}. Choose another name for the branch.`);
  }
  return { commit, branch };
}

/** The merge is made elsewhere, so the checkout only ever takes a finished commit, or nothing. */
async function asMerge(store: CommitStore, result: Result, message: Message) {
  const { user } = store;
  const { git } = user;
  for (const name of IN_PROGRESS) {
    if (existsSync(await user.gitPath(name))) {
      throw unchanged("A merge, rebase, revert or cherry-pick is under way. Finish it first.");
    }
  }
  const branch = await user.currentBranch();
  const head = await git.resolveCommit("HEAD");
  if (!branch || !head) throw unchanged("No branch is checked out to merge into.");
  const commit = await mergeCommit(store, result, { branch, head }, message);
  if (commit === head) return { commit, branch };
  await store.repository.sendTo(user, commit, head);

  const careful = [
    "--no-overwrite-ignore",
    "--no-autostash",
    "--no-verify-signatures",
    "--no-stat",
  ];
  const config = [`branch.${branch}.mergeOptions=`];
  const merge = await git.attempt(["merge", "--ff-only", ...careful, commit], { config });
  if (merge.exitCode !== 0) throw unchanged(`Git refuses the merge:\n${merge.stderr}`);
  return { commit, branch };
}

async function mergeCommit(
  store: CommitStore,
  result: Result,
  { branch, head }: { branch: string; head: string },
  message: Message,
): Promise<string> {
  const { git, repository } = store;
  const commitOf = (tree: string, parents: string[]) =>
    commitAsUser(store, result, { tree, parents, message });
  if (result.uncommittedOn) {
    const tree = await treeWithoutUncommitted(store, result, head);
    return tree === (await git.treeOf(head)) ? head : commitOf(tree, [head]);
  }
  if (await git.isAncestor(result.commit, head)) return head;
  const { merged, conflicts } = await attemptMerge(repository, head, result.commit);
  if (conflicts.length > 0) {
    throw unchanged(`The result conflicts with ${branch} in: ${nameSome(pathsOf(conflicts))}.`);
  }
  return commitOf(await git.treeOf(merged), [head, result.commit]);
}

async function asPatch({ commits }: CommitStore, { base, commit }: Result, file: string) {
  const patch = await commits.patch(base, commit);
  await writeFile(file, patch, { flag: "wx" }).catch((error: unknown) => {
    throw new BridgeError("conflict", `${messageOf(error)}. Name a new file for the patch.`);
  });
}

/**
 * The patch is made for the working files as they are, since Git would move a hunk that does not fit
 * to any place that looks alike. It applies all of a patch or none, and leaves the index alone.
 */
async function asApplied(store: CommitStore, result: Result) {
  const { commits, git, user } = store;
  const { commit: working } = await startingPoint(store, undefined);
  const { merged, conflicts } = await mergeInto(store, result, working);
  if (conflicts.length > 0) {
    throw unchanged(`It does not fit your working files, in: ${nameSome(pathsOf(conflicts))}.`);
  }
  if ((await git.treeOf(merged)) === (await git.treeOf(working))) {
    throw new BridgeError("conflict", "Your working files already have it. Nothing was changed.");
  }
  const input = await commits.patch(working, merged);
  const applied = await user.git.attempt(["apply", "--whitespace=nowarn", "-"], { input });
  if (applied.exitCode !== 0) {
    throw unchanged(`It does not fit your working files as they are now:\n${applied.stderr}`);
  }
}

function unchanged(problem: string): BridgeError {
  const outcome = "Nothing was changed. You can adopt it as a branch.";
  return new BridgeError("conflict", `${problem}\n${outcome}`);
}
