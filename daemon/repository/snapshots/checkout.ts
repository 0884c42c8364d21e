import { mkdir, realpath } from "node:fs/promises";
import { join } from "node:path";
import { removeFolder } from "../../host/remove-folder";
import { Files } from "../files/files";
import { MODE } from "../git/commit-reader";
import { pathsOf } from "../git/scanner";
import type { CommitStore } from "./store";

/** Lays a commit out in `dir`, to be read. It holds nobody's work, so it can be removed at will. */
export async function checkOutSnapshot(dir: string, store: CommitStore, commit: string) {
  await removeFolder(dir);
  await mkdir(join(dir, "files"), { recursive: true, mode: 0o700 });
  const root = join(await realpath(dir), "files");
  const git = store.git.with({ env: { GIT_INDEX_FILE: join(dir, "index"), GIT_WORK_TREE: root } });
  const entries = await store.commits.entries(commit);
  // A name that is not UTF-8 cannot be given to Git or to a tool. A diff still shows the file.
  const files = entries.filter(
    ({ present, mode, hasUtf8Name }) => present && hasUtf8Name && mode !== MODE.submodule,
  );
  await git.text(["read-tree", commit]);
  await git.onPaths(["checkout-index"], pathsOf(files));
  return new Files(root);
}
