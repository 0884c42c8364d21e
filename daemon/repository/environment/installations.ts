import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, rename, stat, utimes, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { pathsIn } from "../../host/read";
import { removeFolder } from "../../host/remove-folder";
import { copyFolder, moveFolder } from "./copy";

export const INSTALLATIONS = "installations";
const RECORD = "installation.json";
const FILES = "files";

/** Other people's code, and what records it. Nothing here is made from the project's sources. */
const DEPENDENCY_NAME =
  /^(node_modules|vendor|subprojects|packagecache|obj|\.(yarn|bundle|husky|pnp\..*|wraplock)|_|cache|unplugged|install-state\.gz|.*\.egg-info|_version\.py|.*[.-]lock(\.json|\.yaml|b)?|go\.(work\.)?sum)$/;
/** A virtualenv, and build folders whose tools notice by themselves what has changed. */
const DEPENDENCY_MARKERS = [
  "pyvenv.cfg",
  "conda-meta",
  "CMakeCache.txt",
  "meson-private",
  ".rustc_info.json",
  ".meson-subproject-wrap-hash.txt",
];
/** Made again by whatever needs them. */
const THROWAWAY_NAME = /^(__pycache__|\.gradle|\.kotlin|\.pytest_cache)$/;

export interface InstallationRecord {
  /** What a tree is given, from its root. */
  paths: string[];
  /** The root at which set-up saw them, which some of them record. */
  madeAt: string;
  /** Whether the part of set-up that reads the sources can be run again without the network. */
  rebuilds: boolean;
  /** Those of the paths that may come from the sources and cannot be made again. */
  fixed: string[];
  createdAt: number;
  /** Test commands that have run tests on it. */
  tried: string[];
}

export function isDependency(root: string, path: string): boolean {
  const hasMarker = (marker: string) => existsSync(join(root, path, marker));
  return DEPENDENCY_NAME.test(basename(path)) || DEPENDENCY_MARKERS.some(hasMarker);
}

export function isThrowaway(root: string, path: string): boolean {
  const isBuiltByTests = ["maven-status", "classes"].some((name) =>
    existsSync(join(root, path, name)),
  );
  return THROWAWAY_NAME.test(basename(path)) || isBuiltByTests;
}

/** What one set-up left behind, kept apart from every tree. Trees get copies. */
export class Installation {
  private constructor(
    readonly dir: string,
    public record: InstallationRecord,
  ) {}

  /** Marks it as used, which keeps it from being pruned. */
  static async find(dir: string): Promise<Installation | undefined> {
    const text = await readFile(join(dir, RECORD), "utf8").catch(() => undefined);
    if (text === undefined) return undefined;
    await utimes(dir, new Date(), new Date());
    return new Installation(dir, JSON.parse(text) as InstallationRecord);
  }

  /**
   * `fill` puts the files in the folder that it is given, and says where they go beside `near`.
   * It is all there or not at all.
   */
  static async create(
    near: string,
    fill: (files: string) => Promise<{ record: InstallationRecord; dir: string }>,
  ) {
    await mkdir(dirname(near), { recursive: true, mode: 0o700 });
    const draft = await mkdtemp(`${near}-draft-`);
    try {
      await mkdir(join(draft, FILES));
      const { record, dir } = await fill(join(draft, FILES));
      await writeFile(join(draft, RECORD), JSON.stringify(record));
      await Installation.remove(dir);
      await rename(draft, dir);
      return new Installation(dir, record);
    } finally {
      await removeFolder(draft);
    }
  }

  /** Its record goes first, so that half of one is never taken for whole. */
  static async remove(dir: string): Promise<void> {
    await removeFolder(join(dir, RECORD));
    await removeFolder(dir);
  }

  /** Oldest first. */
  static async byLastUse(parent: string): Promise<{ dir: string; usedAt: number }[]> {
    const found = await Promise.all(
      pathsIn(parent).map(async (dir) => ({ dir, usedAt: (await stat(dir)).mtimeMs })),
    );
    return found.sort((one, other) => one.usedAt - other.usedAt);
  }

  async copyTo(root: string, paths: string[]): Promise<void> {
    for (const path of paths) await copyFolder(join(this.dir, FILES, path), join(root, path));
  }

  /** Takes over a build folder that the user's own code has filled, unless it has one. */
  async adopt(root: string, path: string): Promise<void> {
    if (!existsSync(join(this.dir, FILES, path))) {
      await moveFolder(join(root, path), join(this.dir, FILES, path));
    }
    await this.update({ paths: [...new Set([...this.record.paths, path])] });
  }

  async update(changes: Partial<InstallationRecord>): Promise<void> {
    this.record = { ...this.record, ...changes };
    await writeFileAtomic(join(this.dir, RECORD), JSON.stringify(this.record));
  }
}
