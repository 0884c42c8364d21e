// In the user's checkout, a thread's change is whatever changes while one of its turns runs.
import { messageOf } from "../host/errors";
import { invalidInput } from "../protocol/errors";
import { type Checkout, checkoutAt } from "./checkouts";
import type { Context } from "./context";
import type { ThreadRecord, TurnRecord } from "./records";

/** One thread's work in one checkout, as commits in the bridge's own repository. */
export interface ChangeRecord {
  thread: string;
  /** The root of the user's checkout, or the folder of the thread's worktree. */
  root: string;
  /** The files without the work. Null if no turn has been followed. */
  base: string | null;
  /** The files as the last turn left them. Null while one runs, and in a worktree. */
  result: string | null;
  /** The tree that was last committed from it. */
  savedTree: string | null;
  /** Why the work of some turn is not known. */
  problem: string | null;
  since: number;
}

/** All that is needed to read a thread's change. */
export interface ChangePlace {
  /** The user's folder that the thread works in, or that its worktree stands in for. */
  source: string;
  root: string;
  worktree: Checkout | undefined;
  known: ChangeRecord | undefined;
}

/** The Git work behind a change. */
export interface ChangeTracker {
  /** Undefined outside a project's repository. */
  rootOf(folder: string): string | undefined;
  /** The files as they are `now`, and the same without the work that is known. */
  look(root: string, known?: ChangeRecord): Promise<{ now: string; base: string }>;
  /** Whether its text must not leave this machine, as that of an encrypted file must not. */
  isPrivate(file: string): Promise<boolean>;
}

export interface Committed {
  /** The files with the part of the work that was committed, and with all of it. */
  commit: string;
  whole: string;
  tree: string;
  isOnCurrentBranch: boolean;
}

export function beginChange(context: Context, turn: TurnRecord): Promise<void> {
  return follow(context, turn, ({ base }) => ({ base, result: null }));
}

export function endChange(context: Context, turn: TurnRecord): Promise<void> {
  // A crash may have come before the turn's beginning was noted, and so before any of its work.
  return follow(context, turn, ({ now }, known) => ({ result: known?.result ?? now }));
}

/** For the turns that the last daemon left running. */
export async function recoverChanges(context: Context): Promise<void> {
  for (const turn of context.records.turns.all({ status: "running" })) {
    await endChange(context, turn);
  }
}

export function placeOfChange(context: Context, thread: ThreadRecord): ChangePlace {
  const worktree = checkoutAt(thread, thread.cwd);
  const source = worktree?.source ?? thread.cwd;
  const root = worktree?.dir ?? context.changeTracker.rootOf(source);
  if (root === undefined) {
    throw invalidInput(
      `${source} is not in a project's Git repository, so changes there are not followed. Move the thread to one.`,
    );
  }
  const known = context.records.changes.find({ thread: thread.name, root });
  return { source, root, worktree, known };
}

/** What is on the user's own branch is no longer the thread's to show. */
export function noteCommit(
  context: Context,
  thread: string,
  { root, worktree }: ChangePlace,
  { commit, whole, tree, isOnCurrentBranch }: Committed,
): Promise<void> {
  const anew = { base: commit, result: worktree ? null : whole, problem: null };
  return save(context, { thread, root }, { savedTree: tree, ...(isOnCurrentBranch && anew) });
}

/** Never rejects: a turn does not fail because its change cannot be followed. */
async function follow(
  context: Context,
  turn: TurnRecord,
  next: (seen: { now: string; base: string }, known?: ChangeRecord) => Partial<ChangeRecord>,
): Promise<void> {
  const { records, changeTracker, log } = context;
  if (turn.access === "read-only" || checkoutAt(records.thread(turn.thread), turn.cwd)) return;
  const root = changeTracker.rootOf(turn.cwd);
  if (root === undefined) return;
  const key = { thread: turn.thread, root };
  const known = records.changes.find(key);
  const changes = await changeTracker.look(root, known).then(
    (seen) => next(seen, known),
    (error: unknown) => ({ base: null, result: null, problem: messageOf(error) }),
  );
  await save(context, key, changes).catch((err: unknown) =>
    log.error({ err, turnId: turn.id }, "Cannot store a thread's change"),
  );
}

function save(
  { store, records, clock }: Context,
  key: Pick<ChangeRecord, "thread" | "root">,
  changes: Partial<ChangeRecord>,
): Promise<void> {
  const blank = { base: null, result: null, savedTree: null, problem: null, since: clock.now() };
  return store.write(() => {
    if (records.changes.find(key)) records.changes.update(key, changes);
    else records.changes.insert({ ...key, ...blank, ...changes });
  });
}
