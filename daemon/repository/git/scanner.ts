import { createHash } from "node:crypto";
import { existsSync, readlinkSync, type Stats } from "node:fs";
import { join, posix } from "node:path";
import { errnoOf } from "../../host/errors";
import { BridgeError } from "../../protocol/errors";
import { MAX_FILE_BYTES } from "../files/files";
import { IgnoreRules } from "../files/ignore-rules";
import { foldersAbove, foldersHolding, hasLossyName, NOT_UTF8 } from "../files/paths";
import { readIfPlain, walk, type WalkEntry } from "../files/walk";
import { toCommit, type Treatment } from "./attributes";
import { MODE, type TreeEntry } from "./commit-reader";
import type { Edit } from "./private-repository";

export const MAX_CHANGED_BYTES = 100 * 1024 * 1024;
export const MAX_CHANGED_FILES = 10_000;
/** A file written twice within a clock tick looks the same, so young ones are always read. */
export const SETTLED_AFTER_MS = 2000;

export interface Baseline {
  /** The files of the commit to compare with, and of the submodules that were checked out. */
  entries: TreeEntry[];
  treatmentOf(path: string): Treatment;
  /** The user's ignore rules that are in no commit. */
  excludes: string;
  /** Files and folders that set-up made, or that were granted. */
  heldOut: string[];
  /** By the id of its pointer, how a file looks that was filled from LFS. */
  lfs: Record<string, { size: number; mtimeMs: number } | undefined>;
}

export interface LeftOut {
  path: string;
  reason: string;
}

export interface Scan {
  edits: Edit[];
  /** Work that cannot be committed. */
  leftOut: LeftOut[];
  /** Untracked files and folders that the ignore rules keep out. */
  ignored: string[];
}

/**
 * Finds how a folder differs from a commit. Git itself never looks into a tree that an agent can
 * write: there a FIFO would hang it, and a folder swapped for a link would lead it outside.
 */
export class Scanner {
  private readonly unchanged = new Map<string, string>();

  constructor(private readonly root: string) {}

  async scan(baseline: Baseline): Promise<Scan> {
    const edits: Edit[] = [];
    let changedBytes = 0;
    const rest = await this.compare(baseline, (edit) => {
      edits.push(edit);
      changedBytes += "content" in edit ? edit.content.length : 0;
      requireModestChange(edits.length, changedBytes, edit.path);
    });
    return { edits, ...rest };
  }

  /** Keeps no content, and so has no limit: it works where too much has changed for a commit. */
  async changedPaths(baseline: Baseline): Promise<{ edited: string[]; leftOut: string[] }> {
    const edited: string[] = [];
    const { leftOut } = await this.compare(baseline, ({ path }) => edited.push(path));
    return { edited, leftOut: pathsOf(leftOut) };
  }

  private async compare(baseline: Baseline, onEdit: (edit: Edit) => void) {
    const submodules = new Set(pathsOf(baseline.entries.filter(isSubmodule)));
    // A name that is not UTF-8 cannot be found again on disk, so such a file stays as it is.
    const files = baseline.entries.filter((entry) => !isSubmodule(entry) && entry.hasUtf8Name);
    const unseen = new Map(files.map((entry) => [entry.path, entry]));
    const trackedFolders = foldersHolding(pathsOf(baseline.entries));
    const isKeptOut = keptOutBy(baseline);
    const scan: Omit<Scan, "edits"> = { leftOut: [], ignored: [] };

    const record = (edit: Edit | LeftOut) => {
      if ("reason" in edit) scan.leftOut.push(edit);
      else if (foldersAbove(edit.path).some((folder) => submodules.has(folder))) {
        scan.leftOut.push({ path: edit.path, reason: "it is inside a submodule" });
      } else {
        onEdit(edit);
      }
    };

    const found = walk(this.root, (path, { isFolder, ignored }) => {
      if (isFolder ? trackedFolders.has(path) : unseen.has(path)) return true;
      if (ignored || isKeptOut(path, isFolder)) scan.ignored.push(path);
      else if (!hasLossyName(path) || existsSync(join(this.root, path))) return true;
      else if (!baseline.entries.some((entry) => entry.path === path)) {
        record({ path, reason: NOT_UTF8 });
      }
      return false;
    });
    for await (const file of found) {
      const stats = file.folder.stat(file.name);
      if (!stats) continue;
      const change = this.examine(file, stats, unseen.get(file.path), baseline);
      unseen.delete(file.path);
      if (change) record(change);
    }
    for (const path of unseen.keys()) record({ path, deleted: true });
    return scan;
  }

  private examine(
    file: WalkEntry,
    stats: Stats,
    tracked: TreeEntry | undefined,
    baseline: Baseline,
  ) {
    const { path } = file;
    if (!tracked) return readEdit(file, stats, MAX_FILE_BYTES);

    const filled = baseline.lfs[tracked.id];
    if (filled?.size === stats.size && filled.mtimeMs === stats.mtimeMs) return undefined;
    const signature = [tracked.id, tracked.mode, stats.ino, stats.size, stats.ctimeMs].join();
    if (this.unchanged.get(path) === signature) return undefined;

    const edit = readEdit(file, stats, Math.max(MAX_FILE_BYTES, tracked.size));
    if ("reason" in edit || edit.mode !== tracked.mode) return edit;
    const forms = new Set([edit.content, toCommit(edit.content, baseline.treatmentOf(path))]);
    if (![...forms].some((content) => isBlob(content, tracked.id))) return edit;
    if (Date.now() - stats.ctimeMs > SETTLED_AFTER_MS) this.unchanged.set(path, signature);
    return undefined;
  }
}

function readEdit({ path, name, folder }: WalkEntry, stats: Stats, maxBytes: number) {
  const leftOut = (reason: string): LeftOut => ({ path, reason });
  if (stats.isSymbolicLink()) {
    if (/^(\.gitmodules|gitmod~|gi7eba~)/i.test(name)) return leftOut("Git refuses such a link");
    try {
      const content = folder.at(name, (link) => readlinkSync(link, "buffer"));
      return { path, mode: MODE.link, content };
    } catch (error) {
      return leftOut(`it could not be read (${errnoOf(error) ?? "unknown"})`);
    }
  }
  if (!stats.isFile()) return leftOut("it is not a regular file");
  if (stats.nlink > 1) return leftOut("it is a hard link");
  if (stats.size > maxBytes) return leftOut(`it is larger than ${maxBytes} bytes`);
  const content = readIfPlain(folder, name, maxBytes);
  if (!content) return leftOut("it could not be read");
  return { path, mode: stats.mode & 0o100 ? MODE.executable : MODE.file, content };
}

function keptOutBy({ excludes, heldOut }: Baseline) {
  const rules = new IgnoreRules();
  rules.add("", excludes);
  const held = new Set(heldOut);
  return (path: string, isFolder: boolean) =>
    held.has(path) || held.has(posix.dirname(path)) || rules.ignores(path, isFolder);
}

function requireModestChange(files: number, bytes: number, lastPath: string): void {
  if (files <= MAX_CHANGED_FILES && bytes <= MAX_CHANGED_BYTES) return;
  throw new BridgeError(
    "too_large",
    `A commit takes at most ${MAX_CHANGED_FILES} changed files and ${MAX_CHANGED_BYTES} bytes; ` +
      `the limit was passed at "${lastPath}". Delete generated files, or add them to .gitignore.`,
  );
}

export function isBlob(content: Buffer, id: string): boolean {
  const hash = createHash(id.length === 40 ? "sha1" : "sha256");
  return hash.update(`blob ${content.length}\0`).update(content).digest("hex") === id;
}

function isSubmodule(entry: TreeEntry): boolean {
  return entry.mode === MODE.submodule;
}

export function pathsOf(items: readonly { path: string }[]): string[] {
  return items.map((item) => item.path);
}
