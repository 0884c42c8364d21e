import { copyFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { errnoOf } from "../../host/errors";
import { invalidInput } from "../../protocol/errors";
import { commitOn } from "./own-commits";
import type { CommitStore } from "./store";

/**
 * Commits in the store what `git commit` would commit. For `-a` or a list of paths, Git prepares
 * another index than the checkout's own, which `indexFile` then names. It is only read.
 */
export async function captureStaged(store: CommitStore, head: string, indexFile?: string) {
  return commitOn(store, head, await stagedTree(store, indexFile));
}

export async function stagedTree({ user, repository }: CommitStore, indexFile?: string) {
  const ownIndex = await user.gitPath("index");
  const source = resolve(user.root, indexFile ?? ownIndex);
  return repository.withScratchFolder(async (scratch) => {
    const index = join(scratch, "index");
    await copyFile(source, index).catch((error: unknown) => {
      if (errnoOf(error) !== "ENOENT") throw error;
      // A checkout has none until something is added.
      if (source !== ownIndex) throw invalidInput(`There is no index ${source}. Commit again.`);
    });
    const { exitCode, stdout, stderr } = await user.git.attempt(["write-tree", "--missing-ok"], {
      env: {
        GIT_INDEX_FILE: index,
        GIT_OBJECT_DIRECTORY: repository.objectsDir,
      },
      config: ["core.splitIndex=false"],
    });
    if (exitCode === 0) return stdout.toString().trim();
    throw invalidInput(
      stderr.includes("unmerged")
        ? `${user.root} has conflicts. Resolve them and stage the files first.`
        : `Git cannot read what is staged in ${user.root}: ${stderr}`,
    );
  });
}
