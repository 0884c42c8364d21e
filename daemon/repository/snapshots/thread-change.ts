import { lstat } from "node:fs/promises";
import { join } from "node:path";
import type { LeftOut } from "../git/scanner";
import { filesNow } from "./files-now";
import { baseAfterEdits, changeFrom, type OwnChange, workingFiles } from "./own-change";
import { filesOfCheckout } from "./ref-checkout";
import { type Checkout, openCheckout } from "./starting-point";
import { CommitStore } from "./store";

/** What a thread keeps of its work. `result` is null while that goes on. */
interface Known {
  base: string | null;
  result: string | null;
  problem: string | null;
  since: number;
}

interface Place {
  source: string;
  worktree: Parameters<typeof filesOfCheckout>[1] | undefined;
  known: Known | undefined;
}

export interface ThreadChange extends OwnChange, Checkout {
  source: string;
  isInWorktree: boolean;
  problem: string | null;
}

export async function lookAtCheckout(stateDir: string, root: string, known?: Known) {
  const store = await CommitStore.open(stateDir, root);
  const now = await filesNow(store);
  return { now, base: await baseOf(store, known, now) };
}

export async function readChange(stateDir: string, place: Place): Promise<ThreadChange> {
  const { source, worktree, known } = place;
  const checkout = await openCheckout(stateDir, source);
  const { store } = checkout;
  const about = { ...checkout, source, problem: known?.problem ?? null };
  if (worktree) {
    const now = await filesOfCheckout(store, worktree);
    const change = await changeFrom(store, known?.base ?? worktree.commit, now);
    return { ...about, ...change, isInWorktree: true };
  }
  const now = await workingFiles(store);
  const change = await changeFrom(store, await baseOf(store, known, now.commit), now);
  const leftOut = known ? await touchedSince(store.user.root, change.leftOut, known.since) : [];
  return { ...about, ...change, leftOut, isInWorktree: false };
}

function baseOf(store: CommitStore, known: Known | undefined, now: string) {
  if (!known?.base) return now;
  const { base, result } = known;
  return result === null ? base : baseAfterEdits(store, { base, commit: result }, now);
}

/** The user's own secrets are left out too, and need not be named each time. */
async function touchedSince(root: string, files: LeftOut[], since: number): Promise<LeftOut[]> {
  const touched: LeftOut[] = [];
  for (const file of files) {
    const stats = await lstat(join(root, file.path)).catch(() => undefined);
    if (!stats || stats.ctimeMs >= since) touched.push(file);
  }
  return touched;
}
