import { sep } from "node:path";
import type { Paths } from "../protocol/paths";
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
