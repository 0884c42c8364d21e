import fs from "node:fs";
import { dirname, join, posix } from "node:path";
import { nameSome } from "../../present/plain-text";
import { foldersAbove } from "../files/paths";
import { MODE } from "./commit-reader";
import { MAX_POINTER_BYTES, parsePointer, POINTER_START, storedAt } from "./lfs";
import type { PrivateRepository } from "./private-repository";
import { pathsOf } from "./scanner";
import { UserRepository } from "./user-repository";

/** The time given to files filled from LFS, by which a scan knows them without reading them. */
export const LFS_MTIME_MS = Date.UTC(2020, 0, 1);

export interface Missing {
  path: string;
  kind: "submodule" | "lfs" | "omitted" | "filtered";
  message: string;
}

/** What a checkout needs beyond its commit. All of it comes from the user's disk. */
export interface Extras {
  /** `commit` is anything that names its files: a commit or a tree. */
  submodules: { path: string; commit: string }[];
  lfs: { path: string; pointerId: string; source: string; size: number; executable: boolean }[];
  /** Tracked files that the user's sparse or partial checkout lacks, and so every tree does. */
  omitted?: string[];
  missing: Missing[];
}

export async function findExtras(
  user: UserRepository,
  repository: PrivateRepository,
  base: string,
): Promise<Extras> {
  const extras: Extras = { submodules: [], lfs: [], missing: [] };
  const miss = (kind: Missing["kind"], path: string, problem: string) =>
    extras.missing.push({ kind, path, message: `${path} ${problem}` });

  async function visit(source: UserRepository, commit: string, prefix: string): Promise<void> {
    const entries = await repository.commits.entries(commit);
    const gitDir = dirname(source.sharedPath("objects"));
    for (const { entry, pointer } of await lfsPointers(repository, commit)) {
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
        // Its files, and neither its history nor anything else of the user's.
        const tree = await module.git.treeOf(entry.id);
        await repository.copyObjects(module.sharedPath("objects"), { wanted: [tree] });
        extras.submodules.push({ path, commit: tree });
        await visit(module, tree, path);
      } else {
        const fix = 'Run "git submodule update --init --recursive" and start again.';
        miss("submodule", path, `is a submodule whose commit is not here, so it is empty. ${fix}`);
      }
    }
  }
  await visit(user, base, "");

  const entries = await repository.commits.entries(base);
  const sparse = new Set(await user.sparselyOmitted());
  const isPartial = await user.isPartial();
  const omitted = entries.filter(
    ({ path, present }) => sparse.has(path) || (isPartial && !present),
  );
  extras.omitted = pathsOf(omitted);
  if (omitted.length > 0) {
    const tops = new Set(
      extras.omitted.map((path) => foldersAbove(path)[1] ?? posix.dirname(path)),
    );
    miss("omitted", nameSome([...tops]), "lacks files, as in your sparse or partial checkout.");
  }
  const misnamed = pathsOf(entries.filter(({ hasUtf8Name }) => !hasUtf8Name));
  if (misnamed.length > 0) {
    miss(
      "omitted",
      `${nameSome(misnamed)}:`,
      "not named in UTF-8, so not there, and left as committed.",
    );
  }
  const treatmentOf = await repository.attributes.of(pathsOf(entries));
  const opaque = pathsOf(entries).filter((path) => treatmentOf(path).opaque);
  if (opaque.length > 0) {
    const rule = "under a Git filter, so only the committed form is there, and cannot be changed.";
    miss("filtered", `${nameSome(opaque)}:`, rule);
  }
  return extras;
}

/** Into a checkout of the base that nobody else has touched yet. */
export async function addExtras(
  root: string,
  repository: PrivateRepository,
  extras: Extras,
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
}

async function lfsPointers({ commits }: PrivateRepository, commit: string) {
  const attributes = await commits.filesNamed(commit, ".gitattributes");
  if (!attributes.some(({ content }) => content.includes("filter=lfs"))) return [];

  const entries = await commits.entries(commit);
  const small = entries.filter((e) => e.size > POINTER_START.length && e.size <= MAX_POINTER_BYTES);
  const blobs = await commits.blobs(small.map(({ id }) => id));
  return small.flatMap((entry) => {
    const bytes = entry.mode === MODE.link ? undefined : blobs.get(entry.id);
    const pointer = bytes && parsePointer(bytes);
    return pointer ? [{ entry, pointer }] : [];
  });
}
