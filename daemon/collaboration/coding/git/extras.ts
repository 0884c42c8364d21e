import fs from "node:fs";
import { dirname, join, posix } from "node:path";
import { withParent } from "../files/folder";
import { confinedPath, isGitName } from "../files/paths";
import { MODE, type TreeEntry } from "./commit-reader";
import { MAX_POINTER_BYTES, parsePointer, POINTER_START, storedAt } from "./lfs";
import type { PrivateRepository } from "./private-repository";
import { UserRepository } from "./user-repository";

/** The time given to files filled from LFS, by which a scan knows them without reading them. */
export const LFS_MTIME_MS = Date.UTC(2020, 0, 1);

export interface Missing {
  path: string;
  kind: "submodule" | "lfs" | "copy";
  message: string;
}

/** What a checkout needs beyond its commit. All of it comes from the user's disk. */
export interface Extras {
  submodules: { path: string; commit: string }[];
  lfs: { path: string; pointerId: string; source: string; size: number; executable: boolean }[];
  copies: string[];
  missing: Missing[];
}

export async function findExtras(
  user: UserRepository,
  repository: PrivateRepository,
  base: string,
  copy: string[],
): Promise<Extras> {
  const extras: Extras = { submodules: [], lfs: [], copies: [], missing: [] };
  const miss = (kind: Missing["kind"], path: string, problem: string) =>
    extras.missing.push({ kind, path, message: `${path} ${problem}` });

  async function visit(source: UserRepository, commit: string, prefix: string): Promise<void> {
    const entries = await repository.commits.entries(commit);
    const gitDir = dirname(await source.gitPath("objects"));
    for (const { entry, pointer } of await lfsPointers(repository, entries)) {
      const path = posix.join(prefix, entry.path);
      const stored = storedAt(gitDir, pointer);
      if (fs.existsSync(stored)) {
        const executable = entry.mode === MODE.executable;
        extras.lfs.push({
          path,
          pointerId: entry.id,
          source: stored,
          size: pointer.size,
          executable,
        });
      } else miss("lfs", path, 'is only an LFS pointer. Run "git lfs pull" and start again.');
    }

    for (const entry of entries.filter(({ mode }) => mode === MODE.submodule)) {
      const path = posix.join(prefix, entry.path);
      const folder = join(user.root, path);
      const module = fs.existsSync(join(folder, ".git")) && (await UserRepository.open(folder));
      if (module && (await module.git.resolveCommit(entry.id))) {
        await repository.borrowObjects(await module.gitPath("objects"));
        extras.submodules.push({ path, commit: entry.id });
        await visit(module, entry.id, path);
      } else {
        const fix = 'Run "git submodule update --init --recursive" and start again.';
        miss("submodule", path, `is a submodule whose commit is not here, so it is empty. ${fix}`);
      }
    }
  }
  await visit(user, base, "");

  for (const path of copy.map((given) => confinedPath(user.root, given))) {
    const tracked = path === "" || (await repository.git.text(["ls-tree", base, "--", path]));
    if (tracked)
      miss("copy", path, 'is tracked, so it was not copied. "copy" is for ignored files.');
    else if (fs.existsSync(join(user.root, path))) extras.copies.push(path);
    else miss("copy", path, `is granted by "copy", but is not in ${user.root}.`);
  }
  return extras;
}

/** Into a checkout of the base that nobody else has touched yet. */
export async function addExtras(
  root: string,
  repository: PrivateRepository,
  { extras, userRoot }: { extras: Extras; userRoot: string },
): Promise<void> {
  for (const { path, commit } of extras.submodules) {
    await repository.withScratchFolder((scratch) => {
      const env = { GIT_INDEX_FILE: join(scratch, "index"), GIT_WORK_TREE: join(root, path) };
      return repository.git.text(["read-tree", "--reset", "-u", commit], { env });
    });
  }
  for (const { path, source, executable } of extras.lfs) {
    const target = join(root, path);
    await fs.promises.copyFile(source, target, fs.constants.COPYFILE_FICLONE);
    await fs.promises.chmod(target, executable ? 0o755 : 0o644);
    await fs.promises.utimes(target, new Date(LFS_MTIME_MS), new Date(LFS_MTIME_MS));
  }
  for (const path of extras.copies) {
    // Refuses a parent that is a link, through which the copy would land outside.
    withParent(root, path, { create: true }, () => undefined);
    await fs.promises.cp(join(userRoot, path), join(root, path), {
      recursive: true,
      dereference: true,
      filter: (source) => !isGitName(posix.basename(source)),
    });
  }
}

async function lfsPointers(repository: PrivateRepository, entries: TreeEntry[]) {
  const attributeFiles = entries.filter(({ path }) => posix.basename(path) === ".gitattributes");
  const attributes = await repository.commits.blobs(attributeFiles.map(({ id }) => id));
  if (![...attributes.values()].some((text) => text.includes("filter=lfs"))) return [];

  const small = entries.filter((e) => e.size > POINTER_START.length && e.size <= MAX_POINTER_BYTES);
  const blobs = await repository.commits.blobs(small.map(({ id }) => id));
  return small.flatMap((entry) => {
    const bytes = entry.mode === MODE.link ? undefined : blobs.get(entry.id);
    const pointer = bytes && parsePointer(bytes);
    return pointer ? [{ entry, pointer }] : [];
  });
}
