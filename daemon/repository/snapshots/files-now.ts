// A chat turn waits twice for a look at its checkout, and most looks find what the last one found.
import { join } from "node:path";
import { sha256 } from "../../host/sha256";
import { statsOf } from "../../host/read";
import { treatments } from "../git/attributes";
import { pathsOf, SETTLED_AFTER_MS } from "../git/scanner";
import { headOf } from "./own-change";
import type { CommitStore } from "./store";
import { captureChanges, type Change, uncommittedChanges } from "./uncommitted";

/** By the folder of the store that holds the commit. */
const lastCaptures = new Map<string, { fingerprint: string; commit: string }>();

/** The commit that holds the user's files as they are now. */
export async function filesNow(store: CommitStore): Promise<string> {
  const settledBefore = Date.now() - SETTLED_AFTER_MS;
  const [head, changes] = await Promise.all([headOf(store), uncommittedChanges(store)]);
  // A submodule can move to another commit with no sign on its folder.
  const showsEdits = ({ stats }: Change) =>
    !stats || (!stats.isDirectory() && stats.ctimeMs < settledBefore);
  if (changes.length === 0 || !changes.every(showsEdits)) {
    return (await captureChanges(store, head, changes)).commit;
  }

  const { dir } = store.repository;
  const fingerprint = await fingerprintOf(store, head, changes);
  const last = lastCaptures.get(dir);
  if (last?.fingerprint === fingerprint) return last.commit;
  const { commit } = await captureChanges(store, head, changes);
  lastCaptures.set(dir, { fingerprint, commit });
  return commit;
}

async function fingerprintOf(store: CommitStore, head: string, changes: Change[]) {
  const treated = await treatments(store.user.git, pathsOf(changes));
  const files = changes.map(({ code, path, stats }) => {
    return [code, path, stats?.ino, stats?.size, stats?.ctimeMs, treated.get(path)];
  });
  // A store that was deleted and made again has none of the earlier commits.
  const storeMadeAt = statsOf(join(store.repository.dir, "HEAD"))?.ctimeMs;
  return sha256(JSON.stringify([storeMadeAt, head, files]));
}
