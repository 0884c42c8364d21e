import { fileChangeSchema } from "../../../protocol/coding";
import { BridgeError, invalidInput, option, wording } from "../../../protocol/errors";
import { USUAL_TRUNKS } from "../../../repository/git/history";
import { readInstructions } from "../../../repository/git/instructions";
import { pathsOf } from "../../../repository/git/scanner";
import type { UserRepository } from "../../../repository/git/user-repository";
import { openCheckout, startingPoint } from "../../../repository/snapshots/starting-point";
import type { Context } from "../../engine/context";
import { planShell, type SnapshotRequest } from "../../engine/snapshot/capture";
import { leftOutCaveats } from "../../engine/snapshot/describe";
import { MAX_DIFF_CHARS, type SnapshotRecord } from "../../engine/state/repository-records";

/** The uncommitted changes if there are any and no base is named, else the branch. */
export async function captureForReview(
  context: Context,
  request: SnapshotRequest,
): Promise<SnapshotRecord> {
  const checkout = await openCheckout(context.paths.stateDir, request.repository);
  const { store, subfolder } = checkout;
  const { user, commits } = store;
  const mayTakeUncommitted = request.uncommitted ?? request.base === undefined;
  const start = await startingPoint(store, mayTakeUncommitted ? undefined : "HEAD");
  const { commit } = start;
  const head = start.uncommittedOn ?? commit;
  const isOnlyUncommitted = request.base === undefined && (request.uncommitted ?? commit !== head);
  const base = isOnlyUncommitted ? head : await forkPoint(user, head, request.base);

  // The store has none of the user's attributes, so no diff can be hidden.
  const files = (await commits.changes(base, commit)).map((file) => fileChangeSchema.parse(file));
  const diff = await commits.diff(base, commit);
  if (files.length === 0) {
    throw new BridgeError(
      "invalid_input",
      wording`There is nothing to review in ${user.root}: no file differs from ${base.slice(0, 10)}. ${[...leftOutCaveats(start.leftOut), "Name"].join(" ")} an earlier commit with ${option("base")}.`,
    );
  }
  if (diff.length > MAX_DIFF_CHARS) {
    throw new BridgeError(
      "too_large",
      wording`The diff has ${diff.length} characters, and a review takes ${MAX_DIFF_CHARS}. Name a later commit with ${option("base")}, or ignore generated files.`,
    );
  }
  return {
    repository: user.root,
    subfolder,
    ...start,
    base,
    files,
    diff,
    // From the base, so that the change under review cannot instruct its reviewers.
    instructions: await readInstructions(commits, base, [subfolder, ...pathsOf(files)]),
    ...(await planShell(context, checkout, start, request)),
  };
}

async function forkPoint({ git, root }: UserRepository, head: string, ref: string | undefined) {
  for (const name of ref === undefined ? USUAL_TRUNKS : [ref]) {
    const tip = await git.resolveCommit(name);
    const fork = tip && (await git.ask(["merge-base", tip, head]));
    if (fork) return fork;
  }
  const what = ref === undefined ? "No main or master branch" : `No commit "${ref}"`;
  const isShallow = (await git.text(["rev-parse", "--is-shallow-repository"])) === "true";
  const problem = `${what} shares history with HEAD in ${root}.`;
  throw invalidInput(
    isShallow
      ? `${problem} The clone is shallow: get that branch and its history, as with "git fetch --unshallow".`
      : wording`${problem} Say where the branch starts with ${option("base")}.`,
  );
}
