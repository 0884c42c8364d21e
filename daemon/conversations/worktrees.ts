// A checkout that one thread keeps from turn to turn, so that it collides with nobody.
import { BridgeError } from "../protocol/errors";
import { discardCheckout, planCheckout } from "./checkouts";
import type { Context } from "./context";
import type { ThreadRecord } from "./records";

/** A routine's name, which is its group's, cannot begin like this. */
const GROUP = "_threads";

/** `missing` is what the worktree lacks, in words. One that the thread has left is taken up again. */
export async function enterWorktree(context: Context, thread: ThreadRecord) {
  const { store, records, checkoutMaker } = context;
  const { source = thread.cwd, cwd } = thread.checkout ?? {};
  if (thread.cwd !== source && thread.cwd !== cwd) {
    const advice = "Remove that first, or use another thread.";
    throw new BridgeError("conflict", `This thread has a worktree of ${source}. ${advice}`);
  }
  const planned =
    thread.checkout ?? (await planCheckout(context, thread, { ref: "HEAD", group: GROUP }));
  const checkout = { ...planned, lasts: true };
  // Stored first, so that no folder is left that nothing knows of.
  await store.write(() =>
    records.changeThread(thread.name, { checkout, cwd: checkout.cwd, cwdChosen: true }),
  );
  return { ...checkout, missing: await checkoutMaker.layOut(checkout) };
}

/** The thread goes back to the user's folder. Work that was never committed is kept, unless `discard`. */
export async function removeWorktree(context: Context, thread: ThreadRecord, discard: boolean) {
  const { store, records, agents, checkoutMaker } = context;
  const { name, checkout, session } = thread;
  if (!checkout) throw new BridgeError("not_found", "This thread has no worktree.");
  // Its process could still write there.
  if (session) await agents.releaseSession(session.agent, session.key);
  const key = { thread: name, root: checkout.dir };
  const savedTree = records.changes.find(key)?.savedTree ?? undefined;
  if (!discard && (await checkoutMaker.holdsWork(checkout, savedTree))) {
    throw new BridgeError(
      "conflict",
      `The thread's worktree holds work that is not committed, so it stays. In chat, keep the work with \`!commit\`, or drop it with \`!worktree remove --discard\`. Or take what you want from ${checkout.cwd}, and delete ${checkout.dir}.`,
    );
  }
  await discardCheckout(context, checkout.dir);
  await store.write(() => {
    records.changes.delete(key);
    const cwd = thread.cwd === checkout.cwd ? checkout.source : thread.cwd;
    records.changeThread(name, { checkout: null, cwd });
  });
}
