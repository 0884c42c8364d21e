import { sep } from "node:path";
import type { Paths } from "../host/paths";
import type { Store } from "../store/store";

type Folders = Pick<Paths, "attachmentsDir" | "threadFilesDir">;

/** Only inside `store.write`: has every turn name its files in the folders that they were moved to. */
export function relocateThreadFiles(store: Store, from: Folders, to: Folders): void {
  const pathStart = (folder: string) => `"path":${JSON.stringify(folder + sep).slice(0, -1)}`;
  store.run(
    "UPDATE thread_turns SET attachments = replace(attachments, ?, ?), artifacts = replace(artifacts, ?, ?)",
    [from.attachmentsDir, to.attachmentsDir, from.threadFilesDir, to.threadFilesDir].map(pathStart),
  );
}

const NOTICE =
  "This turn was waiting when the backup was made, and may have run since. It was not run again.";

/** Only inside `store.write`, on a restored copy. The user can retry those that never ran. */
export function cutOffQueuedTurns(store: Store, now: number): void {
  store.run(
    "UPDATE thread_turns SET status = 'cut_off', ended_at = ?, notices = ? WHERE status = 'queued'",
    [now, JSON.stringify([NOTICE])],
  );
}
