import { posix } from "node:path";
import { foldersHolding } from "../files/paths";
import { walk } from "../files/walk";
import { toCommit } from "./attributes";
import { MODE, type TreeEntry } from "./commit-reader";
import { LFS_MTIME_MS } from "./extras";
import type { Edit, PrivateRepository } from "./private-repository";
import { isBlob, pathsOf, Scanner, type Baseline, type Scan } from "./scanner";
import type { StateFile } from "./state";

/** Compares a worktree's folder with commits, allowing for all that its workspace added to it. */
export class LiveTree {
  private readonly scanner: Scanner;

  constructor(
    private readonly root: string,
    private readonly repository: PrivateRepository,
    private readonly state: StateFile,
  ) {
    this.scanner = new Scanner(root);
  }

  /** Its edits are as Git would commit them, by the base's attributes. */
  async scan(commit: string, alsoHeldOut: string[] = []): Promise<Scan> {
    const baseline = await this.baseline(commit);
    const heldOut = [...baseline.heldOut, ...alsoHeldOut];
    const scan = await this.scanner.scan({ ...baseline, heldOut });
    const { attributes, commits } = this.repository;
    const treatmentOf = await attributes.of(pathsOf(scan.edits));
    const tracked = new Map(baseline.entries.map((entry) => [entry.path, entry]));
    const omitted = new Set(this.state.current.extras.omitted);
    const ciphers = baseline.entries.filter(({ path, size }) => size && treatmentOf(path).opaque);

    const reasonAgainst = (edit: Edit) => {
      if (omitted.has(edit.path)) return "it is outside the user's sparse or partial checkout";
      if (treatmentOf(edit.path).opaque) return "it is under a Git filter, and may be encrypted";
      if (treatmentOf(edit.path).lfs && "content" in edit) {
        return "it belongs in Git LFS, which the bridge does not write to";
      }
      const isCopy = "content" in edit && ciphers.some(({ id }) => isBlob(edit.content, id));
      return isCopy ? "it is a copy of a file under a Git filter" : undefined;
    };
    const edits: Edit[] = [];
    for (const edit of scan.edits) {
      const { path } = edit;
      const reason = reasonAgainst(edit);
      if (reason) {
        scan.leftOut.push({ path, reason });
      } else if ("content" in edit && edit.mode !== MODE.link && edit.content.includes("\r\n")) {
        const id = treatmentOf(path).text === "auto" ? tracked.get(path)?.id : undefined;
        const committed = id === undefined ? undefined : await commits.blob(id);
        edits.push({ ...edit, content: toCommit(edit.content, treatmentOf(path), committed) });
      } else {
        edits.push(edit);
      }
    }
    return { ...scan, edits };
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
    const paths = pathsOf(await this.entries(commit));
    const tracked = new Set([...paths, ...foldersHolding(paths)]);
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
    const entries = await this.entries(commit);
    return {
      entries,
      treatmentOf: await this.repository.attributes.of(pathsOf(entries)),
      excludes: await this.repository.excludes(),
      heldOut: setUpPaths,
      lfs: Object.fromEntries(filled) as Baseline["lfs"],
    };
  }

  private async entries(commit: string): Promise<TreeEntry[]> {
    const sources = [{ path: "", commit }, ...this.state.current.extras.submodules];
    const lists = sources.map(async (source) => {
      const entries = await this.repository.commits.entries(source.commit);
      if (source.path === "") return entries;
      return entries.map((entry) => ({ ...entry, path: posix.join(source.path, entry.path) }));
    });
    const omitted = new Set(this.state.current.extras.omitted);
    return (await Promise.all(lists)).flat().filter(({ path }) => !omitted.has(path));
  }
}
