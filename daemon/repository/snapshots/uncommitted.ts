import { createHash } from "node:crypto";
import { createReadStream, type Stats } from "node:fs";
import { lstat, readFile } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { figure } from "../../present/wording";
import { BridgeError, option, wording } from "../../protocol/errors";
import { MAX_FILE_BYTES } from "../files/files";
import { IgnoreRules } from "../files/ignore-rules";
import { foldersAbove, hasLossyName, NOT_UTF8 } from "../files/paths";
import { treatments } from "../git/attributes";
import { MAX_POINTER_BYTES, parsePointer } from "../git/lfs";
import { type LeftOut, MAX_CHANGED_BYTES, MAX_CHANGED_FILES, pathsOf } from "../git/scanner";
import type { StatusEntry } from "../git/user-repository";
import { commitOn } from "./own-commits";
import { looksSecret } from "./secrets";
import type { CommitStore } from "./store";

/** As after `git rm --cached`: the file may still be on disk, and ignored because it is secret. */
const LEFT_THE_INDEX = "D ";
const UNTRACKED = "??";
const OPAQUE = "it is under a Git filter, so only its committed form is used";
const MAYBE_MOVED =
  "it is new, and may be a file that was moved from under a Git filter; commit that first";

export interface Change extends StatusEntry {
  /** Absent if the file is gone. */
  stats?: Stats;
}

export interface Capture {
  /** `head` itself if nothing that may be taken has changed. */
  commit: string;
  leftOut: LeftOut[];
}

/** Commits the user's uncommitted work in the store. Their repository and index are only read. */
export async function captureUncommitted(store: CommitStore, head: string): Promise<Capture> {
  return captureChanges(store, head, await uncommittedChanges(store));
}

export async function uncommittedChanges({ user }: CommitStore): Promise<Change[]> {
  const { root } = user;
  const entries = (await user.status()).filter((entry) => !isInstalledOrCached(entry));
  requireModestSize(root, entries.length, 0);
  const changes: Change[] = [];
  for (const entry of entries) {
    changes.push({ ...entry, stats: await lstat(join(root, entry.path)).catch(() => undefined) });
  }
  return changes;
}

export async function captureChanges(
  store: CommitStore,
  head: string,
  changes: Change[],
): Promise<Capture> {
  if (changes.length === 0) return { commit: head, leftOut: [] };

  const { root } = store.user;
  const { opaque, maybeMoved, lfs } = await filteredAmong(store, head, changes);
  const taken: Change[] = [];
  const leftOut: LeftOut[] = [];
  for (const change of changes) {
    const { path } = change;
    if (lfs.has(path) && (await matchesLfsPointer(store, head, change))) continue;
    const filtered = (opaque.has(path) && OPAQUE) || (maybeMoved.has(path) && MAYBE_MOVED);
    const reason = filtered || (await reasonToLeaveOut(root, change));
    if (reason) leftOut.push({ path, reason });
    else taken.push(change);
  }
  const bytes = taken.reduce((sum, { stats }) => sum + (stats?.size ?? 0), 0);
  requireModestSize(root, taken.length, bytes);
  return { commit: await commitChanges(store, head, taken), leftOut };
}

function isInstalledOrCached({ code, path }: StatusEntry): boolean {
  return code === UNTRACKED && IgnoreRules.alwaysIgnores(path);
}

async function reasonToLeaveOut(root: string, { code, path, stats }: Change) {
  if (!stats && hasLossyName(path)) return NOT_UTF8;
  if (code !== UNTRACKED || !stats || stats.isSymbolicLink()) return undefined;
  if (stats.isDirectory()) return "it is a repository of its own";
  if (!stats.isFile()) return "it is not a regular file";
  if (stats.size > MAX_FILE_BYTES) return 'it is large, and untracked; "git add" includes it';
  const content = await readFile(join(root, path)).catch(() => undefined);
  if (!content) return "it could not be read";
  if (looksSecret(path, content)) return 'it looks like a secret; "git add" includes it';
  return undefined;
}

/** By the committed attributes or by those on disk, so that editing them uncovers nothing. */
export async function filtersOf(store: CommitStore, head: string, paths: string[]) {
  const now = await treatments(store.user.git, paths);
  const committed = await store.attributesAt(head, paths);
  return (path: string, filter: "opaque" | "lfs") =>
    now.get(path)?.[filter] === true || committed(path)[filter];
}

async function filteredAmong(store: CommitStore, head: string, changes: Change[]) {
  const isUnder = await filtersOf(store, head, pathsOf(changes));
  const under = (filter: "opaque" | "lfs") => changes.filter(({ path }) => isUnder(path, filter));

  const opaque = under("opaque");
  // A filtered file that was moved has its plain text at a path with no filter, and may be edited.
  const hasGone = opaque.some(({ stats }) => !stats);
  const isNew = ({ code }: Change) => code === UNTRACKED || code.includes("A");
  const setOf = (some: Change[]) => new Set(pathsOf(some));
  return {
    opaque: setOf(opaque),
    maybeMoved: setOf(hasGone ? changes.filter(isNew) : []),
    lfs: setOf(under("lfs")),
  };
}

/** With its filter off, Git takes an LFS file that was merely touched for a changed one. */
async function matchesLfsPointer(store: CommitStore, head: string, { path, stats }: Change) {
  const committed = stats?.isFile() && (await store.commits.entry(head, path));
  if (!committed || committed.size > MAX_POINTER_BYTES) return false;
  const pointer = parsePointer(await store.commits.blob(committed.id));
  if (!pointer || pointer.size !== stats?.size) return false;
  const hash = createHash("sha256");
  await pipeline(createReadStream(join(store.user.root, path)), hash);
  return hash.digest("hex") === pointer.sha256;
}

/** The same work on the same commit always gives the same id. */
function commitChanges(store: CommitStore, head: string, changes: Change[]): Promise<string> {
  const { user, repository } = store;
  return repository.withScratchFolder(async (scratch) => {
    const env = { GIT_INDEX_FILE: join(scratch, "index") };
    const own = store.git.with({ env });
    // The user's own settings decide about line endings and modes.
    const usersView = user.git.with({
      env: { ...env, GIT_OBJECT_DIRECTORY: repository.objectsDir },
      config: ["core.splitIndex=false", "core.sparseCheckout=false", "core.safecrlf=false"],
    });
    const stage = (how: string[], files: Change[]) =>
      usersView.onPaths(["update-index", ...how], pathsOf(files));
    const isRemoved = ({ code, path }: Change) =>
      code === LEFT_THE_INDEX || foldersAbove(path).some((folder) => links.has(folder));
    const links = new Set(pathsOf(changes.filter(({ stats }) => stats?.isSymbolicLink())));

    await own.text(["read-tree", head]);
    await stage(["--force-remove"], changes.filter(isRemoved));
    const rest = changes.filter((change) => !isRemoved(change));
    await stage(["--add", "--remove", "--replace"], rest);
    return commitOn(store, head, await own.text(["write-tree", "--missing-ok"]));
  });
}

function requireModestSize(root: string, files: number, bytes: number): void {
  if (files <= MAX_CHANGED_FILES && bytes <= MAX_CHANGED_BYTES) return;
  const limit = `${figure(MAX_CHANGED_FILES)} uncommitted files and ${MAX_CHANGED_BYTES / 2 ** 20} MiB`;
  throw new BridgeError(
    "too_large",
    wording`A snapshot takes at most ${limit}, and ${root} has more. Have Git ignore large or generated files, or keep to commits with ${option("base")}.`,
  );
}
