import { lstat, mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BridgeError } from "../../protocol/errors";
import { option } from "../../protocol/option-wording";
import { figure } from "../../protocol/wording";
import { removeFolder } from "../coding/files/remove";
import { BRIDGE } from "../coding/git/git";
import { MAX_CHANGED_BYTES, MAX_CHANGED_FILES } from "../coding/git/scanner";
import type { StatusEntry, UserRepository } from "../coding/git/user-repository";

/** As after `git rm --cached`: the file may still be on disk, and ignored because it is secret. */
const LEFT_THE_INDEX = "D ";

/** Stages the changes in an index of our own, so that the user's own is not touched. */
export async function commitUncommitted(user: UserRepository, head: string): Promise<string> {
  // Only what has changed: with its filter off, Git would also take a touched LFS file.
  const entries = await user.status("all");
  const removed = entries.filter(({ code }) => code === LEFT_THE_INDEX);
  const changed = entries.filter(({ code }) => code !== LEFT_THE_INDEX);
  await requireModestSize(user.root, changed);

  const scratch = await mkdtemp(join(tmpdir(), "agent-bridge-index-"));
  try {
    const env = { GIT_INDEX_FILE: join(scratch, "index") };
    const git = user.git.with({ env, config: ["core.splitIndex=false"] });
    const stage = async (how: string[], files: StatusEntry[]) => {
      const input = files.map(({ path }) => `${path}\0`).join("");
      if (input) await git.text(["update-index", ...how, "-z", "--stdin"], { input });
    };
    await git.text(["read-tree", "--reset", "-i", head]);
    await stage(["--force-remove"], removed);
    await stage(["--add", "--remove", "--replace"], changed);
    const tree = await git.text(["write-tree"]);
    const by = await user.identity().catch(() => BRIDGE);
    return await git.commitTree({ tree, parents: [head], message: "Uncommitted changes", by });
  } finally {
    await removeFolder(scratch);
  }
}

/** What is staged stays in the user's repository, so this comes before anything is written. */
async function requireModestSize(root: string, entries: StatusEntry[]): Promise<void> {
  let bytes = 0;
  for (const [index, { path }] of entries.entries()) {
    bytes += (await lstat(join(root, path)).catch(() => undefined))?.size ?? 0;
    if (index < MAX_CHANGED_FILES && bytes <= MAX_CHANGED_BYTES) continue;
    const limit = `${figure(MAX_CHANGED_FILES)} uncommitted files and ${MAX_CHANGED_BYTES / 2 ** 20} MiB`;
    throw new BridgeError(
      "too_large",
      `A snapshot takes at most ${limit}, and "${path}" in ${root} is past that. ` +
        `Have Git ignore large or generated files, or keep to commits with ${option("base")}.`,
    );
  }
}
