import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import { mapInSlices } from "../../host/slices";
import { BridgeError } from "../../protocol/errors";
import { isWithin } from "../files/paths";
import { isBinary } from "../files/text";
import { requireId, type Git } from "./git";

const MAX_BLOB_BYTES = 100 * 1024 * 1024;
/** Larger files that Git calls binary are believed. */
const MAX_RECHECKED_BYTES = 1024 * 1024;
const REMEMBERED_LISTINGS = 4;
const PLAIN_DIFF = ["diff-tree", "-r", "--no-ext-diff", "--no-textconv", "--no-abbrev"];

export const MODE = { file: "100644", executable: "100755", link: "120000", submodule: "160000" };

export interface Version {
  mode: string;
  id: string;
}

export interface TreeEntry extends Version {
  path: string;
  size: number;
  /** False for a file that a partial clone has not fetched. */
  present: boolean;
  /** If not, `path` is only for showing, and names nothing on disk. */
  hasUtf8Name: boolean;
}

export interface Difference {
  status: "added" | "deleted" | "modified" | "renamed";
  path: string;
  /** The same as `path` unless it was renamed. */
  oldPath: string;
  before: Version | null;
  after: Version | null;
}

export interface FileChange extends Difference {
  binary: boolean;
  addedLines: number;
  removedLines: number;
}

/** Reads commits, given by their full ids. It looks at no working file and no index. */
export class CommitReader {
  /** The same few commits are listed at every step of a run. The latest is last. */
  private readonly listings = new Map<string, readonly TreeEntry[]>();

  constructor(private readonly git: Git) {}

  async entries(commit: string): Promise<readonly TreeEntry[]> {
    const entries =
      this.listings.get(commit) ??
      (await parseListing(await this.git.bytes(["ls-tree", "-rlz", requireId(commit)])));
    this.listings.delete(commit);
    this.listings.set(commit, entries);
    for (const old of [...this.listings.keys()].slice(0, -REMEMBERED_LISTINGS))
      this.listings.delete(old);
    return entries;
  }

  /** Nothing if there is no such file. */
  async entry(commit: string, path: string): Promise<TreeEntry | undefined> {
    const lines = await this.git.ask(["ls-tree", "-lz", requireId(commit), "--", path]);
    if (lines === undefined) await this.git.treeOf(commit);
    const line = lines?.split("\0", 1)[0];
    const entry =
      line && / blob /.test(line.slice(0, 12)) ? parseEntry(Buffer.from(line)) : undefined;
    return entry?.path === path ? entry : undefined;
  }

  /** Null if the commit has no such file. A symbolic link reads as its target. */
  async readFile(commit: string, path: string): Promise<Buffer | null> {
    const entry = await this.entry(commit, path);
    if (entry && entry.size > MAX_BLOB_BYTES) {
      throw new BridgeError("too_large", `"${path}" has ${entry.size} bytes. Open it on disk.`);
    }
    return entry?.present ? this.blob(entry.id) : null;
  }

  blob(id: string): Promise<Buffer> {
    return this.git.bytes(["cat-file", "blob", id]);
  }

  async blobs(ids: string[]): Promise<Map<string, Buffer>> {
    const blobs = new Map<string, Buffer>();
    if (ids.length === 0) return blobs;
    const output = await this.git.bytes(["cat-file", "--batch"], { input: `${ids.join("\n")}\n` });
    for (let at = 0; at < output.length;) {
      const start = output.indexOf("\n", at) + 1;
      const [id = "", , size] = output.toString("ascii", at, start - 1).split(" ");
      if (!size) throw new BridgeError("not_found", `The repository has lost the object ${id}.`);
      blobs.set(id, output.subarray(start, start + Number(size)));
      at = start + Number(size) + 1;
    }
    return blobs;
  }

  /** Both sides of each of these. */
  blobsOf(differences: Difference[]): Promise<Map<string, Buffer>> {
    return this.blobs(differences.flatMap(blobIds));
  }

  /** Those in any folder, each with its content. */
  async filesNamed(commit: string, name: string): Promise<(TreeEntry & { content: Buffer })[]> {
    const files = (await this.entries(commit)).filter(
      ({ path, present }) => present && posix.basename(path) === name,
    );
    const blobs = await this.blobs(files.map(({ id }) => id));
    return files.map((file) => ({ ...file, content: blobs.get(file.id) ?? Buffer.of() }));
  }

  /** Path by path: a renamed file is one deletion and one addition. */
  async differences(from: string, to: string): Promise<Difference[]> {
    const range = [requireId(from), requireId(to)];
    return takeDifferences((await this.git.fields([...PLAIN_DIFF, "-z", ...range])).reverse());
  }

  async changes(from: string, to: string): Promise<FileChange[]> {
    return (await this.compare(from, to)).map(({ disguisedText, ...change }) => change);
  }

  /** A unified diff, of everything or of the given files and folders. */
  async diff(from: string, to: string, paths: string[] = []): Promise<string> {
    const wanted = (path: string) => paths.length === 0 || paths.some((p) => isWithin(path, p));
    const changes = (await this.compare(from, to)).filter((c) => [c.path, c.oldPath].some(wanted));
    if (changes.length === 0) return "";

    // A rename shows as one only if both of its names are asked for.
    const oldNames = changes.filter((c) => c.status === "renamed").flatMap(bothPaths);
    const selection = paths.length === 0 ? [] : [...paths, ...oldNames];
    const disguised = changes.filter((change) => change.disguisedText).flatMap(bothPaths);
    const diff = await this.unified(from, to, [], selection);
    return disguised.length === 0 ? diff : diff + (await this.unified(from, to, ["-a"], disguised));
  }

  /** For `git apply`: binary files included, bytes as they are. */
  patch(from: string, to: string): Promise<Buffer> {
    return this.git.bytes([...PLAIN_DIFF, "-M", "--binary", requireId(from), requireId(to)]);
  }

  private async unified(from: string, to: string, options: string[], paths: string[]) {
    const args = [...PLAIN_DIFF, "-M", "-p", ...options, from, to, "--", ...paths];
    return (await this.git.bytes(args)).toString();
  }

  private async compare(from: string, to: string) {
    const args = [...PLAIN_DIFF, "-M", "-z", "--raw", "--numstat", requireId(from), requireId(to)];
    const fields = (await this.git.fields(args)).reverse();
    const changes = takeDifferences(fields).map((difference) => {
      const [added, removed] = (fields.pop() ?? "").split("\t");
      if (difference.status === "renamed") fields.length -= 2;
      const lines = { addedLines: Number(added) || 0, removedLines: Number(removed) || 0 };
      return { ...difference, ...lines, binary: added === "-", disguisedText: false };
    });

    const suspects = changes.filter((change) => change.binary);
    const texts = await this.textBlobs(suspects.flatMap(blobIds));
    for (const change of suspects) {
      change.disguisedText = blobIds(change).every((id) => texts.has(id));
      change.binary = !change.disguisedText;
    }
    return changes;
  }

  private async textBlobs(ids: string[]): Promise<Set<string>> {
    if (ids.length === 0) return new Set();
    const input = `${ids.join("\n")}\n`;
    const sizes = await this.git.text(["cat-file", "--batch-check=%(objectsize)"], { input });
    const isSmall = sizes.split("\n").map((size) => Number(size) <= MAX_RECHECKED_BYTES);
    const blobs = await this.blobs(ids.filter((_, index) => isSmall[index]));
    return new Set([...blobs].filter(([, bytes]) => !isBinary(bytes)).map(([id]) => id));
  }
}

function parseListing(listing: Buffer): Promise<TreeEntry[]> {
  // Latin-1 keeps every byte as it is.
  const lines = listing.toString("latin1").split("\0").slice(0, -1);
  return mapInSlices(lines, (line) => parseEntry(Buffer.from(line, "latin1")));
}

function parseEntry(bytes: Buffer): TreeEntry {
  const line = bytes.toString();
  const tab = line.indexOf("\t");
  const [mode = "", , id = "", size] = line.slice(0, tab).split(/ +/);
  const name = { path: line.slice(tab + 1), hasUtf8Name: isUtf8(bytes) };
  return { mode, id, size: Number(size) || 0, present: size !== "BAD", ...name };
}

/** Takes Git's raw records off the end of the reversed fields. */
function takeDifferences(reversed: string[]): Difference[] {
  const statuses = { A: "added", D: "deleted", R: "renamed" } as const;
  const version = (mode = "", id = "") => (mode === "000000" ? null : { mode, id });
  const differences: Difference[] = [];
  while (reversed.at(-1)?.startsWith(":")) {
    const [oldMode, mode, oldId, id, code = ""] = (reversed.pop() ?? "").slice(1).split(" ");
    const letter = code.charAt(0);
    const oldPath = reversed.pop() ?? "";
    differences.push({
      status: letter in statuses ? statuses[letter as keyof typeof statuses] : "modified",
      path: letter === "R" ? (reversed.pop() ?? "") : oldPath,
      oldPath,
      before: version(oldMode, oldId),
      after: version(mode, id),
    });
  }
  return differences;
}

function bothPaths({ oldPath, path }: Difference): string[] {
  return [oldPath, path];
}

function blobIds({ before, after }: Difference): string[] {
  return [before, after].flatMap((version) => version?.id ?? []);
}
