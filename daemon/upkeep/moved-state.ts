import { join } from "node:path";
import { relocateMovedArtifacts } from "../conversations/restore";
import type { Paths } from "../host/paths";
import { namesIn } from "../host/read";
import { readIfPresent, writePrivateFile } from "../host/state-folder";
import { Workspace } from "../repository/git/workspace";
import type { Store } from "../store/store";

/** Mends what names the state folder by its whole path, if it is not where it was at the last start. */
export async function adaptToMove(paths: Paths, store: Store): Promise<void> {
  const record = join(paths.stateDir, "location");
  if (readIfPresent(record) === paths.stateDir) return;

  const worktrees = join(paths.stateDir, "worktrees");
  for (const id of namesIn(worktrees)) await Workspace.relink(join(worktrees, id), paths.stateDir);
  await store.write(() => relocateMovedArtifacts(store, paths.threadFilesDir));
  writePrivateFile(record, paths.stateDir);
}
