// Which files of a change the seats are given, and why not the others.
import { posix } from "node:path";
import { diffSections } from "../../../present/plain-text";
import type { Unread } from "../../../protocol/review";
import { hasLossyName } from "../../../repository/files/paths";
import type { Treatment } from "../../../repository/git/attributes";
import { type FileChange, MODE, type Version } from "../../../repository/git/commit-reader";
import { editOf } from "../../../repository/git/private-repository";
import type { CommitStore } from "../../../repository/snapshots/store";
import { diffHeaderOf } from "../../engine/snapshot/quotation";

/** Of the diff. What does not fit is left to the next review. */
export const MAX_REVIEWED_CHARS = 1_000_000;

const LOCKFILE =
  /^(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|packages\.lock\.json|go(\.work)?\.sum|Package\.resolved|\.terraform\.lock\.hcl|.+\.(lock|lockb|lockfile))$/;
const GENERATED = /\.min\.(js|css)$|\.([cm]?js|css)\.map$|\.pb\.(go|cc|h)$|_pb2(_grpc)?\.pyi?$/;

export interface Selection {
  diff: string;
  unread: (Unread & Pick<FileChange, "oldPath">)[];
}

/** A commit that is `commit`, but has these versions of some files. */
export function withVersions(
  store: CommitStore,
  commit: string,
  versions: [path: string, version: Version | null][],
): Promise<string> {
  const edits = versions.map(([path, version]) => editOf(path, version));
  return store.repository.withEdits(commit, edits);
}

/** `since` is the base, with all that earlier reviews have read. */
export async function selectFiles(
  store: CommitStore,
  { base, since, commit }: Record<"base" | "since" | "commit", string>,
): Promise<Selection> {
  const { commits } = store;
  const changes = await commits.changes(since, commit);
  const paths = changes.flatMap(({ path, oldPath }) => [path, oldPath]);
  // The base's, so that a change cannot declare its own files generated.
  const treatmentOf = await store.attributesAt(base, paths);
  const reasons = new Map<FileChange, Unread["reason"]>();
  for (const change of changes) {
    const reason = reasonNotToRead(change, treatmentOf);
    if (reason) reasons.set(change, reason);
  }
  const unexplained = () => changes.filter((change) => !reasons.has(change));

  // So that a first push of a large repository is never held in memory.
  const sizes = new Map((await commits.entries(commit)).map(({ path, size }) => [path, size]));
  const leastSize = ({ status, path, addedLines, removedLines }: FileChange) =>
    status === "added" ? (sizes.get(path) ?? 0) : addedLines + removedLines;
  for (const change of overflowOf(unexplained(), leastSize)) reasons.set(change, "size");

  // The store has none of the user's attributes, so no diff can be hidden.
  const diffOfRest = async () => {
    const withheld = [...reasons.keys()].filter(
      ({ path, oldPath }) => !hasLossyName(path + oldPath),
    );
    const versions = withheld.flatMap(versionsAfter);
    return commits.diff(await withVersions(store, since, versions), commit);
  };
  let diff = await diffOfRest();
  if (diff.length > MAX_REVIEWED_CHARS) {
    const sizeInDiff = sectionSizes(diff);
    for (const change of overflowOf(unexplained(), sizeInDiff)) reasons.set(change, "size");
    diff = await diffOfRest();
  }
  return {
    diff,
    unread: [...reasons].map(([change, reason]) => ({ ...change, reason })),
  };
}

function reasonNotToRead(change: FileChange, treatmentOf: (path: string) => Treatment) {
  const { path, oldPath, before, after, binary } = change;
  if ([before, after].every((version) => !version || version.mode === MODE.submodule)) {
    return "submodule";
  }
  const isGenerated = (each: string) => {
    const name = posix.basename(each);
    return treatmentOf(each).generated ?? (LOCKFILE.test(name) || GENERATED.test(name));
  };
  if (isGenerated(path) && isGenerated(oldPath)) return "generated";
  if (binary) return "binary";
  return treatmentOf(path).lfs && treatmentOf(oldPath).lfs ? "lfs" : undefined;
}

function versionsAfter({ path, oldPath, after }: FileChange): [string, Version | null][] {
  return [
    ...new Map([
      [oldPath, null],
      [path, after],
    ]),
  ];
}

function overflowOf(changes: FileChange[], sizeOf: (change: FileChange) => number): FileChange[] {
  let room = MAX_REVIEWED_CHARS;
  return changes.filter((change) => {
    const size = sizeOf(change);
    if (size > room) return true;
    room -= size;
    return false;
  });
}

function sectionSizes(diff: string): (change: FileChange) => number {
  const sizes = new Map<string, number>();
  for (const section of diffSections(diff)) {
    const header = section.slice(0, section.indexOf("\n"));
    sizes.set(header, (sizes.get(header) ?? 0) + section.length);
  }
  return ({ oldPath, path }) => sizes.get(diffHeaderOf(oldPath, path)) ?? 0;
}
