import type { SnapshotInfo } from "../../../protocol/review";
import { readInstructions } from "../../../repository/git/instructions";
import { openCheckout, startingPoint } from "../../../repository/snapshots/starting-point";
import { CommitStore, keptRef } from "../../../repository/snapshots/store";
import type { Context } from "../context";
import type { SnapshotRecord } from "../state/repository-records";

export interface SnapshotRequest {
  repository: string;
  base?: string;
  uncommitted?: boolean;
}

/** The checkout as it is now, or the commit that `base` names. */
export async function captureCheckout(
  { paths }: Context,
  request: SnapshotRequest,
): Promise<SnapshotRecord> {
  const { store, subfolder } = await openCheckout(paths.stateDir, request.repository);
  const start = await startingPoint(store, request.base);
  return {
    repository: store.user.root,
    subfolder,
    ...start,
    base: null,
    files: [],
    diff: "",
    instructions: await readInstructions(store.commits, start.commit, [subfolder]),
  };
}

/** Keeps the commit from the user's `git gc`, for follow-ups and `verify`. */
export async function keepSnapshot(
  { paths }: Context,
  { repository, commit }: Pick<SnapshotInfo, "repository" | "commit">,
  id: string,
): Promise<void> {
  const store = await CommitStore.open(paths.stateDir, repository);
  await store.keep(commit, keptRef(id, "snapshot"));
}
