import { realpath } from "node:fs/promises";
import { relative, sep } from "node:path";
import { invalidInput } from "../../protocol/errors";
import { CommitStore } from "./store";
import { type Capture, captureUncommitted } from "./uncommitted";

export interface Checkout {
  store: CommitStore;
  /** The folder that was given, from the root; "" if it is the root. */
  subfolder: string;
}

export interface StartingPoint extends Capture {
  /** If the commit was made to hold uncommitted work: the HEAD that it was on. */
  uncommittedOn: string | null;
}

export async function openCheckout(stateDir: string, folder: string): Promise<Checkout> {
  const store = await CommitStore.open(stateDir, folder);
  const subfolder = relative(store.user.root, await realpath(folder)).replaceAll(sep, "/");
  return { store, subfolder };
}

/** The commit that `ref` names or, without one, the checkout as it is now. */
export async function startingPoint(store: CommitStore, ref?: string): Promise<StartingPoint> {
  const { root, git } = store.user;
  const named = await git.resolveCommit(ref ?? "HEAD");
  if (!named) {
    throw invalidInput(
      (ref ?? "HEAD") === "HEAD"
        ? `${root} has no commit yet. Commit your files first.`
        : `"${ref ?? ""}" names no commit in ${root}. Give a branch, a tag or a commit id.`,
    );
  }
  if (ref !== undefined) return { commit: named, leftOut: [], uncommittedOn: null };
  const capture = await captureUncommitted(store, named);
  return { ...capture, uncommittedOn: capture.commit === named ? null : named };
}
