import type { PushTarget } from "../../protocol/review";
import { emptyCommit } from "./own-commits";
import type { CommitStore } from "./store";
import { readBranches } from "./trunk";

/** The commit to compare `head` with, to see all that a push adds. It is `head` if that is nothing. */
export async function baseOfPush(store: CommitStore, head: string, to: PushTarget) {
  const { git } = store.user;
  const known = await alreadyThere(store, to);
  const input = [head, ...known.map((ref) => `^${ref}`), ""].join("\n");
  const listed = await git.text(["rev-list", "--boundary", "--stdin"], { input });
  if (listed === "") return (await rewoundFrom(store, head, to)) ?? head;

  const edges = listed.split("\n").flatMap((line) => (line.startsWith("-") ? line.slice(1) : []));
  if (edges.length === 0) return emptyCommit(store);
  // After a merge there are several. The diff from any of them holds all that is new.
  const bases = (await git.text(["merge-base", "--independent", ...edges])).split("\n");
  const sizes = await Promise.all(
    bases.map(async (base) => (await store.commits.differences(base, head)).length),
  );
  return bases[sizes.indexOf(Math.min(...sizes))] ?? emptyCommit(store);
}

/** A push that only takes commits away adds none, and still changes the files. */
async function rewoundFrom({ user }: CommitStore, head: string, to: PushTarget) {
  const present = to.commit === null ? undefined : await user.git.resolveCommit(to.commit);
  return present && (await user.git.isAncestor(head, present)) ? present : undefined;
}

/**
 * A ref that exists gains whatever it lacks, even from another of the remote's branches. A trunk
 * that was merged into a branch is not that branch's work.
 */
async function alreadyThere({ user }: CommitStore, to: PushTarget): Promise<string[]> {
  const { all, remoteTrunks } = await readBranches(user);
  const prefix = `refs/remotes/${to.remote}/`;
  const name = to.ref.replace(/^refs\/heads\//, "");
  const tracking = all.filter((ref) => ref === prefix + name);
  if (to.commit === null) {
    // Git says that the remote has no such ref, whatever this checkout remembers.
    const known = [...all.filter((ref) => ref.startsWith(prefix)), ...remoteTrunks];
    return known.filter((ref) => !tracking.includes(ref));
  }
  // A forced push may replace a commit that was never fetched.
  const present = await user.git.resolveCommit(to.commit);
  const isTrunk = remoteTrunks.some((ref) => ref.replace(/^refs\/remotes\/[^/]+\//, "") === name);
  return [...(present ? [present] : tracking), ...(isTrunk ? [] : remoteTrunks)];
}
