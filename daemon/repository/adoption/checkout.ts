// The only code that writes to the user's working files, index and current branch.
import { existsSync } from "node:fs";
import { nameSome } from "../../present/plain-text";
import { BridgeError, type Wording } from "../../protocol/errors";
import type { Version } from "../git/commit-reader";
import type { Conflict } from "../git/merge";
import { pathsOf } from "../git/scanner";
import { stagedTree } from "../snapshots/staged";
import type { CommitStore } from "../snapshots/store";
import type { Step } from "./work";

const IN_PROGRESS = [
  "MERGE_HEAD",
  "CHERRY_PICK_HEAD",
  "REVERT_HEAD",
  "rebase-merge",
  "rebase-apply",
];

/** Each step begins at the files as they are now. */
export interface Move {
  working: Step;
  index?: Step;
  branch?: Step & { name: string; reason: string };
}

export function unchanged(problem: string, advice: Wording = []): BridgeError {
  const outcome = `${problem}\nNothing was changed.`;
  return new BridgeError("conflict", advice.length > 0 ? [`${outcome} `, ...advice] : outcome);
}

export async function currentBranch({ user }: CommitStore) {
  for (const name of IN_PROGRESS) {
    if (existsSync(await user.gitPath(name))) {
      throw unchanged("A merge, rebase, revert or cherry-pick is under way. Finish it first.");
    }
  }
  const branch = await user.currentBranch();
  const head = await user.git.resolveCommit("HEAD");
  if (!head) throw unchanged("This branch has no commit yet. Make the first one with Git.");
  if (!branch) throw unchanged("No branch is checked out. Switch to one.");
  return { branch, head };
}

export async function unmergedPaths({ user }: CommitStore): Promise<string[]> {
  const entries = await user.git.fields(["ls-files", "--unmerged", "-z"]);
  return [...new Set(entries.map((entry) => entry.slice(entry.indexOf("\t") + 1)))];
}

/** What is staged, as a commit in the store. */
export async function stagedFiles(store: CommitStore): Promise<string> {
  const unmerged = await unmergedPaths(store);
  if (unmerged.length > 0) {
    throw unchanged(`Resolve the conflicts in your checkout first: ${nameSome(unmerged)}.`);
  }
  const tree = await stagedTree(store);
  return store.git.commitTree({ tree, parents: [], message: "Staged changes" });
}

/**
 * All of it, or nothing. Each patch is made for the very files that it goes into, since Git would
 * move a hunk that does not fit to any place that looks alike.
 */
export async function moveCheckout(store: CommitStore, move: Move): Promise<void> {
  const { git } = store.user;
  const { working, index, branch } = move;
  await requireWatched(store, working);
  await patch(store, working, ["--check"]);
  const rollBack: (() => Promise<void>)[] = [];
  const apply = async (step: Step, options: string[]) => {
    await patch(store, step, options);
    rollBack.unshift(() => patch(store, step, [...options, "--reverse"]));
  };
  try {
    if (index) await apply(index, ["--cached"]);
    await apply(working, []);
    if (branch) {
      const { name, base, commit, reason } = branch;
      const update = ["-m", `agent-bridge: ${reason}`, `refs/heads/${name}`, commit, base];
      const moved = await git.attempt(["update-ref", ...update]);
      if (moved.exitCode !== 0) throw unchanged(`Git cannot move ${name}: ${moved.stderr}`);
    }
  } catch (error) {
    for (const undo of rollBack) await undo();
    throw error;
  }
  if (index) await git.attempt(["update-index", "-q", "--refresh"]);
}

async function patch({ commits, user }: CommitStore, { base, commit }: Step, options: string[]) {
  const input = await commits.patch(base, commit);
  if (input.length === 0) return;
  const applied = await user.git.attempt(["apply", "--whitespace=nowarn", ...options, "-"], {
    input,
  });
  if (applied.exitCode !== 0) {
    throw unchanged(`Git cannot write it to your checkout as that is now:\n${applied.stderr}`);
  }
}

/** Git reports no edit to such a file, so the merge has not seen what is in it. */
async function requireWatched({ commits, user }: CommitStore, { base, commit }: Step) {
  const changed = new Set(pathsOf(await commits.differences(base, commit)));
  const hidden = (await user.git.fields(["ls-files", "-v", "-z"]))
    .filter((entry) => /^[a-zS]/.test(entry) && changed.has(entry.slice(2)))
    .map((entry) => entry.slice(2));
  if (hidden.length === 0) return;
  throw unchanged(
    `Git is told to overlook ${nameSome(hidden)}. Take that back with "git update-index --no-assume-unchanged" or "--no-skip-worktree", or widen the sparse checkout.`,
  );
}

/** Enters the conflicts in the index as `git merge` would, which is where merge tools look. */
export async function markConflicts(store: CommitStore, conflicts: Conflict[]): Promise<void> {
  const entries = conflicts.flatMap(({ path, base = null, ours, theirs }) =>
    [base, ours, theirs].map((version, index) => ({ path, version, stage: index + 1 })),
  );
  await replaceInIndex(store, entries);
}

export async function replaceInIndex(
  { git, user }: CommitStore,
  entries: { path: string; version: Version | null; stage: number }[],
): Promise<void> {
  const wanted = entries.flatMap(({ version, ...entry }) =>
    version ? { ...entry, ...version } : [],
  );
  const blobs = wanted.map(({ id }) => `${id}\n`).join("");
  if (blobs) {
    const pack = await git.bytes(["pack-objects", "--stdout", "-q"], { input: blobs });
    await user.git.text(["unpack-objects", "-q"], { input: pack });
  }
  // Mode 0 removes every stage of a path, whatever the id.
  const anyId = await user.git.text(["rev-parse", "HEAD"]);
  const lines = [
    ...pathsOf(entries).map((path) => `0 ${anyId}\t${path}\0`),
    ...wanted.map(({ mode, id, stage, path }) => `${mode} ${id} ${stage}\t${path}\0`),
  ];
  await user.git.text(["update-index", "-z", "--index-info"], { input: lines.join("") });
}
