import { fileChangeSchema } from "../../protocol/coding";
import { BridgeError } from "../../protocol/errors";
import { option } from "../../protocol/option-wording";
import type { SnapshotInfo } from "../../protocol/review";
import { MAX_DIFF_CHARS } from "../coding/code-state";
import { type Instructions, readInstructions } from "../coding/git/instructions";
import { PrivateRepository } from "../coding/git/private-repository";
import { inspectRepository, UserRepository } from "../coding/git/user-repository";
import { keptRef } from "../coding/git/workspace";
import { commitUncommitted } from "./uncommitted";

/** Where a branch is taken to have started, if the user does not say. */
const USUAL_TRUNKS = ["origin/HEAD", "main", "master", "origin/main", "origin/master"];

export interface SnapshotRecord extends SnapshotInfo {
  subfolder: string;
  instructions: Instructions[];
  diff: string;
}

export interface SnapshotRequest {
  repository: string;
  base?: string;
  uncommitted?: boolean;
}

/** For a report: the checkout as it is now, or the commit that `base` names. */
export async function captureForReport(request: SnapshotRequest): Promise<SnapshotRecord> {
  const found = await inspectRepository(request.repository, request.base ?? "HEAD");
  const isDirty = request.base === undefined && found.uncommitted.length > 0;
  const { repository: user, base: head, subfolder } = found;
  const commit = isDirty ? await commitUncommitted(user, head) : head;
  return {
    repository: user.root,
    subfolder,
    commit,
    uncommittedOn: isDirty ? head : null,
    base: null,
    files: [],
    diff: "",
    instructions: await readInstructions(user.commits, commit, subfolder),
  };
}

/** For a review: the uncommitted changes if there are any and no base is named, else the branch. */
export async function captureForReview(request: SnapshotRequest): Promise<SnapshotRecord> {
  const {
    repository: user,
    base: head,
    subfolder,
    uncommitted,
  } = await inspectRepository(request.repository, "HEAD");
  const isDirty = uncommitted.length > 0;
  const wantsUncommitted = request.uncommitted ?? (isDirty && request.base === undefined);
  const commit = wantsUncommitted && isDirty ? await commitUncommitted(user, head) : head;
  const base =
    wantsUncommitted && request.base === undefined
      ? head
      : await forkPoint(user, head, request.base);

  // The private repository has none of the user's attributes, so no diff can be hidden.
  const { files, diff } = await PrivateRepository.borrowing(user, async ({ commits }) => ({
    files: (await commits.changes(base, commit)).map((file) => fileChangeSchema.parse(file)),
    diff: await commits.diff(base, commit),
  }));
  if (files.length === 0) {
    throw new BridgeError(
      "invalid_input",
      `There is nothing to review in ${user.root}: no file differs from ${base.slice(0, 10)}. Name an earlier commit with ${option("base")}.`,
    );
  }
  if (diff.length > MAX_DIFF_CHARS) {
    throw new BridgeError(
      "too_large",
      `The diff has ${diff.length} characters, and a review takes ${MAX_DIFF_CHARS}. Name a later commit with ${option("base")}, or ignore generated files.`,
    );
  }
  return {
    repository: user.root,
    subfolder,
    commit,
    uncommittedOn: commit === head ? null : head,
    base,
    files,
    diff,
    // From the base, so that the change under review cannot instruct its reviewers.
    instructions: await readInstructions(user.commits, base, subfolder),
  };
}

/** Keeps the commit from the user's `git gc`, for follow-ups and `verify`. */
export async function keepSnapshot(
  { repository, commit }: SnapshotInfo,
  id: string,
): Promise<void> {
  const { git } = await UserRepository.open(repository);
  await git.text(["update-ref", keptRef(id, "snapshot"), commit]);
}

async function forkPoint({ git, root }: UserRepository, head: string, ref: string | undefined) {
  for (const name of ref === undefined ? USUAL_TRUNKS : [ref]) {
    const tip = await git.resolveCommit(name);
    const fork = tip && (await git.ask(["merge-base", tip, head]));
    if (fork) return fork;
  }
  const what = ref === undefined ? "No main or master branch" : `No commit "${ref}"`;
  const isShallow = (await git.text(["rev-parse", "--is-shallow-repository"])) === "true";
  const fix = isShallow
    ? 'The clone is shallow: get that branch and its history, as with "git fetch --unshallow".'
    : `Say where the branch starts with ${option("base")}.`;
  throw new BridgeError("invalid_input", `${what} shares history with HEAD in ${root}. ${fix}`);
}
