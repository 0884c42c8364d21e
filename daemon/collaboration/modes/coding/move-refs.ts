import { existsSync } from "node:fs";
import { CommitStore } from "../../../repository/snapshots/store";
import type { Context } from "../../engine/context";

/**
 * Release 0.1.0 kept snapshots, and results that were built on them, as refs of the user's own
 * repository, where `git push --mirror` sends them. A repository that is away is tried again later.
 */
export async function moveSnapshotRefs({ store, paths, log }: Context): Promise<void> {
  const column = (sql: string) => store.all(sql).map((row) => String(Object.values(row)[0]));
  for (const root of column("SELECT root FROM repositories_with_snapshots").filter(existsSync)) {
    const ids = new Set(
      column(`SELECT collaboration_id FROM snapshots
        UNION SELECT collaboration_id FROM code_changes WHERE uncommitted_on IS NOT NULL`),
    );
    try {
      await (await CommitStore.open(paths.stateDir, root)).takeRefs(ids);
      await store.write(() =>
        store.run("DELETE FROM repositories_with_snapshots WHERE root = ?", [root]),
      );
    } catch (err) {
      log.warn({ err, repository: root }, "Its snapshot refs could not be moved yet");
    }
  }
}
