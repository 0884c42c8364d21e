import { existsSync, mkdirSync, readdirSync, realpathSync } from "node:fs";
import { mkdir, readdir, rename } from "node:fs/promises";
import path from "node:path";
import { newId } from "../host/ids";
import { realPathIfAny } from "../host/locations";
import { type CheckoutRequest, KEPT_CHECKOUT_NOTICE } from "../protocol/conversation";
import { BridgeError } from "../protocol/errors";
import type { Context } from "./context";
import type { ThreadRecord, TurnRecord } from "./records";

export const MAX_KEPT_CHECKOUTS = 20;
const TRASH = ".trash";

/** A copy of one commit that a thread works in. It is on disk during a turn, or if it holds work. */
export interface Checkout {
  /** The user's directory that it stands in for. An agent may work here if it may work there. */
  source: string;
  commit: string;
  dir: string;
  /** The same for every turn, since some runtimes find a session by its directory. */
  cwd: string;
  /** It is the thread's worktree, and stays until the user removes it. */
  lasts?: boolean;
}

/** The Git work behind a checkout. */
export interface CheckoutMaker {
  /** `folder` is the counterpart of `source`, below a checkout's `dir`. */
  resolve(source: string, ref: string): Promise<{ commit: string; folder: string }>;
  /** Resolves to what it lacks, in words. One that is there already is left as it is. */
  layOut(checkout: Checkout): Promise<string[]>;
  /** `savedTree` is work that has been committed elsewhere. */
  holdsWork(checkout: Checkout, savedTree?: string): Promise<boolean>;
  remove(dir: string): Promise<void>;
}

/** Undefined for any other directory, which the user may have moved the thread to. */
export function checkoutAt({ checkout }: ThreadRecord, cwd: string): Checkout | undefined {
  return checkout?.cwd === cwd ? checkout : undefined;
}

/** Chooses the commit and the place. Nothing is laid out before a turn runs. */
export async function planCheckout(
  { checkoutsDir, checkoutMaker }: Context,
  thread: ThreadRecord,
  { ref, group }: CheckoutRequest,
): Promise<Checkout> {
  const { commit, folder } = await checkoutMaker.resolve(thread.cwd, ref);
  const groupDir = path.join(checkoutsDir, group);
  mkdirSync(groupDir, { recursive: true, mode: 0o700 });
  if (readdirSync(groupDir).length >= MAX_KEPT_CHECKOUTS) {
    throw new BridgeError(
      "too_large",
      `${groupDir} has ${MAX_KEPT_CHECKOUTS} checkouts with changes in them, which is the limit. Take what you want from them, and delete them.`,
    );
  }
  const dir = path.join(realpathSync.native(groupDir), thread.id);
  return { source: thread.cwd, commit, dir, cwd: path.join(dir, folder) };
}

export async function openCheckout(context: Context, turn: TurnRecord, checkout: Checkout) {
  const missing = await context.checkoutMaker.layOut(checkout);
  if (realPathIfAny(checkout.cwd) !== checkout.cwd) {
    const advice = `Delete ${checkout.dir}, and it is checked out afresh.`;
    throw new BridgeError("conflict", `${checkout.cwd} is gone, or has become a link. ${advice}`);
  }
  if (missing.length > 0) await addNotice(context, turn, missing.join(" "));
}

/** Removes the turn's checkout, if it has one, or tells the user why it stays. */
export async function closeCheckout(context: Context, turn: TurnRecord): Promise<void> {
  const { records, agents, checkoutMaker, log } = context;
  const thread = records.thread(turn.thread);
  const checkout = checkoutAt(thread, turn.cwd);
  if (!checkout || checkout.lasts || !existsSync(checkout.dir)) return;
  // Its process could still write there, and would be left in a folder that is gone.
  if (thread.session) await agents.releaseSession(thread.session.agent, thread.session.key);

  let why = "it holds changes";
  try {
    if (!(await checkoutMaker.holdsWork(checkout))) {
      await discardCheckout(context, checkout.dir);
      return;
    }
  } catch (err) {
    log.warn({ err, dir: checkout.dir }, "Cannot examine or remove a checkout");
    why = "it may hold changes";
  }
  const advice = `Take what you want from ${checkout.cwd}, then delete ${checkout.dir}`;
  await addNotice(context, turn, `${KEPT_CHECKOUT_NOTICE}, because ${why}. ${advice}`).catch(
    (err: unknown) => log.error({ err, dir: checkout.dir }, KEPT_CHECKOUT_NOTICE),
  );
}

/** For what the last daemon left: the checkouts of turns that it cut off, and half-deleted ones. */
export async function recoverCheckouts(context: Context): Promise<void> {
  const trash = path.join(context.checkoutsDir, TRASH);
  for (const name of await readdir(trash).catch(() => [])) {
    removeInBackground(context, path.join(trash, name));
  }
  for (const turn of context.records.turns.all({ status: "running" })) {
    await closeCheckout(context, turn);
  }
}

/** It is out of the next turn's way at once, however many dependencies were installed in it. */
export async function discardCheckout(context: Context, dir: string): Promise<void> {
  if (!existsSync(dir)) return;
  const discarded = path.join(context.checkoutsDir, TRASH, newId());
  await mkdir(path.dirname(discarded), { recursive: true, mode: 0o700 });
  await rename(dir, discarded);
  removeInBackground(context, discarded);
}

function removeInBackground({ checkoutMaker, log }: Context, dir: string): void {
  checkoutMaker.remove(dir).catch((err: unknown) => log.warn({ err, dir }, "Cannot delete"));
}

function addNotice({ store, records }: Context, turn: TurnRecord, text: string): Promise<void> {
  return store.write(() => records.addNotice(turn.id, text));
}
