import { nameSome } from "../../present/plain-text";
import type { Adoption } from "../../protocol/coding";
import { editOf } from "../git/private-repository";
import { pathsOf } from "../git/scanner";
import { startingPoint } from "../snapshots/starting-point";
import type { CommitStore } from "../snapshots/store";
import {
  currentBranch,
  moveCheckout,
  replaceInIndex,
  stagedFiles,
  unchanged,
  unmergedPaths,
} from "./checkout";
import { mergeStep, reversed, type Step } from "./work";

type Undoable = Pick<Adoption, "commit" | "branch" | "conflicts" | "undo" | "pullRequest">;

/** Takes an adoption back by a three-way merge, so that what the user has done since stays. */
export async function undoAdoption(store: CommitStore, adoption: Undoable): Promise<void> {
  const { commit, branch, undo, pullRequest } = adoption;
  if (pullRequest) throw unchanged(`It has been pushed. Close ${pullRequest} yourself.`);
  if (commit === null || branch === null) {
    if (undo) await unapply(store, undo, adoption.conflicts ?? []);
    return;
  }

  const { git } = store.user;
  const tip = await git.resolveCommit(`refs/heads/${branch}`);
  if (tip !== undefined && tip !== commit) {
    throw unchanged(`${branch} has moved since. To take it back there: git revert ${commit}`);
  }
  if (await git.text(["for-each-ref", "--count=1", `--contains=${commit}`, "refs/remotes"])) {
    const advice = undo?.branch
      ? `To take it back: git revert ${commit}`
      : "Delete that branch on the remote first.";
    throw unchanged(`It has been pushed. ${advice}`);
  }
  if (!undo?.index || !undo.branch) {
    if (tip === undefined) return;
    const deleted = await git.attempt(["branch", "-D", "--", branch]);
    if (deleted.exitCode !== 0) throw unchanged(deleted.stderr);
    return;
  }
  if ((await currentBranch(store)).branch !== branch) throw unchanged(`Switch to ${branch} first.`);
  await moveCheckout(store, {
    working: await without(store, undo.working, (await startingPoint(store)).commit),
    index: await without(store, undo.index, await stagedFiles(store)),
    branch: { ...reversed(undo.branch), name: branch, reason: "undo" },
  });
}

async function without(store: CommitStore, step: Step, files: string): Promise<Step> {
  const { merged, conflicts } = await mergeStep(store, reversed(step), files);
  if (conflicts.length === 0) return { base: files, commit: merged };
  throw unchanged(
    `You have since edited what it changed in: ${nameSome(pathsOf(conflicts))}. Undoing it would lose those edits.`,
  );
}

async function unapply(store: CommitStore, undo: NonNullable<Adoption["undo"]>, left: string[]) {
  const { commits, repository } = store;
  const versionsIn = (commit: string, paths: string[]) =>
    Promise.all(
      paths.map(async (path) => ({ path, version: (await commits.entry(commit, path)) ?? null })),
    );
  // As with `git merge --abort`, a resolution that is not finished goes too.
  const open = (await unmergedPaths(store)).filter((path) => left.includes(path));
  const asLeft = (await versionsIn(undo.working.commit, open)).map(({ path, version }) =>
    editOf(path, version),
  );
  const { commit: now } = await startingPoint(store);
  const { commit } = await without(store, undo.working, await repository.withEdits(now, asLeft));
  await moveCheckout(store, { working: { base: now, commit } });
  const stage = async (files: string, paths: string[]) =>
    replaceInIndex(
      store,
      (await versionsIn(files, paths)).map((entry) => ({ ...entry, stage: 0 })),
    );
  if (undo.index) await stage(undo.index.base, left);
  if ((await unmergedPaths(store)).length > 0) return;

  // What the user has staged of it would otherwise go into their next commit.
  const index = await stagedFiles(store);
  const { merged, conflicts } = await mergeStep(store, reversed(undo.working), index);
  const staged = await store.user.git.fields([
    "diff-index",
    "--cached",
    "--name-only",
    "-z",
    "HEAD",
  ]);
  const toUnstage = pathsOf(await commits.differences(index, merged)).filter(
    (path) => staged.includes(path) && !left.includes(path) && !pathsOf(conflicts).includes(path),
  );
  if (toUnstage.length > 0) await stage(merged, toUnstage);
}
