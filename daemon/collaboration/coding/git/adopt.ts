import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { BridgeError, messageOf } from "../../../protocol/errors";
import { refusal } from "../files/paths";
import { requireId } from "./git";
import { attemptMerge } from "./merge";
import { PrivateRepository } from "./private-repository";
import { pathsOf } from "./scanner";
import { nameSome, type UserRepository } from "./user-repository";

const IN_PROGRESS = [
  "MERGE_HEAD",
  "CHERRY_PICK_HEAD",
  "REVERT_HEAD",
  "rebase-merge",
  "rebase-apply",
];

export type AdoptionMethod =
  | { as: "commit"; branch: string; message: string }
  | { as: "merge"; message: string }
  | { as: "patch"; file: string }
  | { as: "apply" };

/** A result that `Workspace.keep` has put in the user's repository. */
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
  user: UserRepository,
  result: Result,
  method: AdoptionMethod,
): Promise<Adoption> {
  const { git } = user;
  if (!(await git.resolveCommit(requireId(result.commit)))) {
    throw new BridgeError("not_found", `${user.root} does not have the commit ${result.commit}.`);
  }
  if ((await git.treeOf(result.base)) === (await git.treeOf(result.commit))) {
    throw refusal("The result changes no file, so there is nothing to adopt.");
  }
  const baseMoved = await movement(user, result.uncommittedOn ?? result.base);
  switch (method.as) {
    case "commit":
      return { ...(await asCommit(user, result, method.branch, method.message)), baseMoved };
    case "merge":
      return { ...(await asMerge(user, result, method.message)), baseMoved };
    case "apply":
      await asApplied(user, result);
      return { commit: null, branch: null, baseMoved };
    case "patch":
      await asPatch(user, result, method.file);
      return { commit: null, branch: null, baseMoved };
  }
}

async function movement({ git }: UserRepository, base: string): Promise<Adoption["baseMoved"]> {
  const head = await git.resolveCommit("HEAD");
  if (!head || head === base) return null;
  const newCommits = Number(await git.text(["rev-list", "--count", `${base}..${head}`]));
  return { head, newCommits, containsBase: await git.isAncestor(base, head) };
}

/** On the base, so that the branch holds exactly the files that were tested. */
async function asCommit(user: UserRepository, result: Result, branch: string, message: string) {
  const { git } = user;
  const ref = `refs/heads/${branch}`;
  if (/^(-|HEAD$)/.test(branch) || (await git.ask(["check-ref-format", ref])) === undefined) {
    throw refusal(`"${branch}" is not a valid name for a branch. Choose another.`);
  }
  const tree = await git.treeOf(result.commit);
  const existing = await git.resolveCommit(ref);
  if (existing) {
    const sameParent = (await git.resolveCommit(`${existing}^`)) === result.base;
    if (sameParent && (await git.treeOf(existing)) === tree) return { commit: existing, branch };
  }
  if (existing || branch === (await user.currentBranch())) {
    throw new BridgeError("conflict", `The branch "${branch}" exists. Choose another name.`);
  }

  const by = await user.identity();
  const commit = await git.commitTree({ tree, parents: [result.base], message, by });
  const created = await git.attempt(["update-ref", ref, commit, ""]);
  if (created.exitCode !== 0) {
    throw new BridgeError("conflict", `${created.stderr}. Choose another name for the branch.`);
  }
  return { commit, branch };
}

/** The merge is made elsewhere, so the checkout only ever takes a finished commit, or nothing. */
async function asMerge(user: UserRepository, result: Result, message: string) {
  const { git } = user;
  for (const name of IN_PROGRESS) {
    if (existsSync(await user.gitPath(name))) {
      throw unchanged("A merge, rebase, revert or cherry-pick is under way. Finish it first.");
    }
  }
  // Git would refuse it or, where the fix undoes those changes, leave them in the working files.
  if (result.uncommittedOn && (await user.uncommitted()).length > 0) {
    throw unchanged(
      "It was made on top of uncommitted changes, so apply it to your working files instead.",
    );
  }
  const branch = await user.currentBranch();
  const head = await git.resolveCommit("HEAD");
  if (!branch || !head) throw unchanged("No branch is checked out to merge into.");
  if (await git.isAncestor(result.commit, head)) return { commit: head, branch };

  const by = await user.identity();
  const commit = await PrivateRepository.borrowing(user, async (repository) => {
    const { merged, conflicts } = await attemptMerge(repository, head, result.commit);
    if (conflicts.length > 0) {
      throw unchanged(`The result conflicts with ${branch} in: ${nameSome(pathsOf(conflicts))}.`);
    }
    const tree = await repository.git.treeOf(merged);
    const parents = [head, result.commit];
    const merge = await repository.git.commitTree({ tree, parents, message, by });
    await repository.sendTo(user, merge, head);
    return merge;
  });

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

async function asPatch(user: UserRepository, { base, commit }: Result, file: string) {
  const patch = await PrivateRepository.borrowing(user, ({ commits }) =>
    commits.patch(base, commit),
  );
  await writeFile(file, patch, { flag: "wx" }).catch((error: unknown) => {
    throw new BridgeError("conflict", `${messageOf(error)}. Name a new file for the patch.`);
  });
}

/** Git applies all of a patch or none of it, and leaves the index alone. */
async function asApplied(user: UserRepository, { base, commit }: Result) {
  const input = await PrivateRepository.borrowing(user, ({ commits }) =>
    commits.patch(base, commit),
  );
  const applied = await user.git.attempt(["apply", "--whitespace=nowarn", "-"], { input });
  if (applied.exitCode === 0) return;
  const undoable = await user.git.attempt(["apply", "--check", "--reverse", "-"], { input });
  if (undoable.exitCode === 0) {
    throw new BridgeError("conflict", "Your working files already have it. Nothing was changed.");
  }
  throw unchanged(`It does not fit your working files as they are now:\n${applied.stderr}`);
}

function unchanged(problem: string): BridgeError {
  const outcome = "Nothing was changed. You can adopt it as a branch.";
  return new BridgeError("conflict", `${problem}\n${outcome}`);
}
