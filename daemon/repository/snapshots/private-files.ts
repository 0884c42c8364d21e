import { readFile, stat } from "node:fs/promises";
import { dirname, relative, sep } from "node:path";
import { checkoutAround } from "../../host/locations";
import { MAX_FILE_BYTES } from "../files/files";
import { emptyCommit } from "./own-commits";
import { looksSecret } from "./secrets";
import { CommitStore } from "./store";
import { filtersOf } from "./uncommitted";

/**
 * Whether a file's text is kept from those who can read its repository: it is under a Git filter,
 * or ignored, or in no commit and looks like a secret. `file` is a real path, and need not exist.
 */
export async function isPrivateFile(stateDir: string, file: string): Promise<boolean> {
  const root = checkoutAround(dirname(file));
  const path = relative(root ?? dirname(dirname(file)), file).replaceAll(sep, "/");
  if (root !== undefined) {
    const store = await CommitStore.open(stateDir, root);
    const { git } = store.user;
    const head = (await git.resolveCommit("HEAD")) ?? (await emptyCommit(store));
    const isUnder = await filtersOf(store, head, [path]);
    if (isUnder(path, "opaque")) return true;
    if (await store.commits.entry(head, path)) return false;
    const ignored = ["ls-files", "--others", "--ignored", "--exclude-standard", "--", path];
    if ((await git.text(ignored)) !== "") return true;
  }
  const stats = await stat(file).catch(() => undefined);
  if (!stats?.isFile()) return false;
  return stats.size > MAX_FILE_BYTES || looksSecret(path, await readFile(file));
}
