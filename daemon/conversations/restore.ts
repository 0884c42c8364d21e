import { join, sep } from "node:path";
import type { Paths } from "../host/paths";
import type { Store } from "../store/store";

type Folders = Pick<Paths, "attachmentsDir" | "threadFilesDir">;

/** Only inside `store.write`: has every turn name its files in the folders that they were moved to. */
export function relocateThreadFiles(store: Store, from: Folders, to: Folders): void {
  store.run(
    "UPDATE thread_turns SET attachments = replace(attachments, ?, ?), artifacts = replace(artifacts, ?, ?)",
    [from.attachmentsDir, to.attachmentsDir, from.threadFilesDir, to.threadFilesDir].map(pathStart),
  );
}

/** Only inside `store.write`. Where they were shows in a path, which ends in thread, file id and name. */
export function relocateMovedArtifacts(store: Store, threadFilesDir: string): void {
  const rows = store.all(
    "SELECT json_extract(artifacts, '$[0].path') AS path FROM thread_turns WHERE artifacts != '[]'",
  );
  const earlier = new Set(rows.map(({ path }) => join(String(path), "..", "..", "..")));
  earlier.delete(threadFilesDir);
  for (const folder of earlier) {
    const starts = [folder, threadFilesDir].map(pathStart);
    store.run("UPDATE thread_turns SET artifacts = replace(artifacts, ?, ?)", starts);
    store.run("UPDATE mattermost_outbox SET files = replace(files, ?, ?)", starts);
  }
}

function pathStart(folder: string): string {
  return `"path":${JSON.stringify(folder + sep).slice(0, -1)}`;
}

const NOTICE =
  "This turn was waiting when the backup was made, and may have run since. It was not run again.";

/** Only inside `store.write`, on a restored copy. The user can retry those that never ran. */
export function cutOffQueuedTurns(store: Store, now: number): void {
  store.run(
    "UPDATE thread_turns SET status = 'cut_off', failure = NULL, ended_at = ?, notices = ? WHERE status = 'queued'",
    [now, JSON.stringify([NOTICE])],
  );
  store.run("UPDATE threads SET holds = '[]'");
}
