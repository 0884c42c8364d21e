import type { SnapshotInfo } from "../../../protocol/review";
import { settleCommands } from "../../../repository/commands/settle";
import { decidesInstallation } from "../../../repository/environment/installer";
import { readInstructions } from "../../../repository/git/instructions";
import { isOwnCode, isOwnWork } from "../../../repository/git/own-code";
import { pathsOf } from "../../../repository/git/scanner";
import {
  type Checkout,
  openCheckout,
  startingPoint,
  type StartingPoint,
} from "../../../repository/snapshots/starting-point";
import { CommitStore, keptRef } from "../../../repository/snapshots/store";
import { type Context, searchPathFor } from "../context";
import type { Order } from "../start/request";
import type { SnapshotRecord } from "../state/repository-records";

/** The checkout as it is now, or the commit that `base` names. */
export async function captureCheckout(
  context: Context,
  repository: string,
  order: Order,
): Promise<SnapshotRecord> {
  const checkout = await openCheckout(context.paths.stateDir, repository);
  const { store, subfolder } = checkout;
  const start = await startingPoint(store, order.base);
  return {
    repository: store.user.root,
    subfolder,
    ...start,
    base: null,
    files: [],
    diff: "",
    instructions: await readInstructions(store.commits, start.commit, [subfolder]),
    ...(await planShell(context, checkout, start, order)),
  };
}

/** How commands would run on the snapshot. Nothing is installed or copied before the first. */
export async function planShell(
  context: Context,
  checkout: Checkout,
  start: StartingPoint,
  { setupCommand, buildCommand, searchPath: callers }: Order,
): Promise<Pick<SnapshotRecord, "shell" | "shellNote">> {
  // Without the user's grants: "sandbox: none" is their choice for coding, and not for this.
  const hasSandbox = await context.sandbox.check().then(Boolean, () => false);
  if (!hasSandbox) {
    return { shell: null, shellNote: "There is no working sandbox here, as doctor explains." };
  }
  const searchPath = searchPathFor(context, callers);
  const given = { setupCommand, buildCommand, searchPath };
  const { commands } = await settleCommands(
    context.config.current(),
    checkout,
    start.commit,
    given,
  );
  const trust = setupCommand ? { isTrusted: true } : await trustIn(checkout.store, start);
  return { shell: { commands, searchPath, ...trust }, shellNote: null };
}

async function trustIn({ user, commits }: CommitStore, { commit, uncommittedOn }: StartingPoint) {
  if (!uncommittedOn) return { isTrusted: await isOwnCode(user, commit) };
  const changed = pathsOf(await commits.differences(uncommittedOn, commit));
  const isTrusted = !changed.some(decidesInstallation) && (await isOwnWork(user, uncommittedOn));
  return { isTrusted, setUpAt: uncommittedOn };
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
