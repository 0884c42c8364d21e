import { posix } from "node:path";
import { foldersAbove } from "../files/paths";
import { walk } from "../files/walk";
import type { TreeEntry } from "./commit-reader";
import { LFS_MTIME_MS } from "./extras";
import type { PrivateRepository } from "./private-repository";
import { pathsOf, Scanner, type Baseline, type Scan } from "./scanner";
import type { StateFile } from "./state";

/** Compares a worktree's folder with commits, allowing for all that its workspace added to it. */
export class LiveTree {
  private readonly scanner: Scanner;
  private ignoreFiles?: Baseline["ignoreFiles"];

  constructor(
    private readonly root: string,
    private readonly repository: PrivateRepository,
    private readonly state: StateFile,
  ) {
    this.scanner = new Scanner(root);
  }

  async scan(commit: string): Promise<Scan> {
    return this.scanner.scan(await this.baseline(commit));
  }

  /** The paths at which the folder is not what `commit` holds. */
  async differing(commit: string): Promise<Set<string>> {
    const { edited, leftOut } = await this.scanner.changedPaths(await this.baseline(commit));
    return new Set([...edited, ...leftOut]);
  }

  /** Those of them that a commit would take. */
  async edited(commit: string): Promise<string[]> {
    return (await this.scanner.changedPaths(await this.baseline(commit))).edited;
  }

  /** The topmost files and folders that hold nothing of `commit`. */
  async untracked(commit: string): Promise<string[]> {
    const tracked = new Set(pathsOf(await this.entries(commit)).flatMap(withFoldersAbove));
    const found: string[] = [];
    const files = walk(this.root, (path, { isFolder }) => {
      if (isFolder && !tracked.has(path)) found.push(path);
      return isFolder === tracked.has(path);
    });
    for await (const { path } of files) found.push(path);
    return found;
  }

  private async baseline(commit: string): Promise<Baseline> {
    const { extras, setUpPaths } = this.state.current;
    const filled = extras.lfs.map((f) => [f.pointerId, { size: f.size, mtimeMs: LFS_MTIME_MS }]);
    return {
      entries: await this.entries(commit),
      ignoreFiles: (this.ignoreFiles ??= await this.baseIgnoreFiles()),
      heldOut: [...setUpPaths, ...extras.copies],
      lfs: Object.fromEntries(filled) as Baseline["lfs"],
    };
  }

  private async entries(commit: string): Promise<TreeEntry[]> {
    const sources = [{ path: "", commit }, ...this.state.current.extras.submodules];
    const lists = sources.map(async (source) => {
      const entries = await this.repository.commits.entries(source.commit);
      return entries.map((entry) => ({ ...entry, path: posix.join(source.path, entry.path) }));
    });
    return (await Promise.all(lists)).flat();
  }

  private async baseIgnoreFiles(): Promise<Baseline["ignoreFiles"]> {
    const entries = await this.entries(this.state.current.base);
    const files = entries.filter(({ path }) => posix.basename(path) === ".gitignore");
    const blobs = await this.repository.commits.blobs(files.map(({ id }) => id));
    const committed = files.map(({ path, id }): [string, string] => [
      foldersAbove(path).at(-1) ?? "",
      blobs.get(id)?.toString() ?? "",
    ]);
    return [["", await this.repository.excludes()], ...committed];
  }
}

function withFoldersAbove(path: string): string[] {
  return [...foldersAbove(path), path];
}
