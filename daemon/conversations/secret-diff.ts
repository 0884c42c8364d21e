import { relative, resolve } from "node:path";
import { isInside, realPath } from "../host/locations";
import type { PermissionRequest } from "../protocol/turn";
import { checkoutAt } from "./checkouts";
import type { Context } from "./context";
import type { TurnRecord } from "./records";

/** A diff quotes the files that it changes. If they cannot be examined, it is taken for secret. */
export async function quotesPrivateFile(
  { records, changeTracker, log }: Context,
  turn: TurnRecord,
  { detail, cwd = turn.cwd }: PermissionRequest,
): Promise<boolean> {
  const checkout = checkoutAt(records.thread(turn.thread), turn.cwd);
  // Git never looks into a worktree that an agent writes, so the user's own file stands in.
  const usersFile = (file: string) =>
    checkout && isInside(file, checkout.dir)
      ? resolve(checkout.source, relative(checkout.cwd, file))
      : file;
  try {
    for (const path of detail.split("\n")) {
      if (await changeTracker.isPrivate(usersFile(realPath(resolve(cwd, path))))) return true;
    }
    return false;
  } catch (err) {
    log.warn({ err, turnId: turn.id }, "Cannot tell whether a diff is secret");
    return true;
  }
}
