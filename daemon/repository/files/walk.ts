import type { Dirent } from "node:fs";
import { setImmediate as yieldToOthers } from "node:timers/promises";
import { errnoOf } from "../../host/errors";
import { BridgeError } from "../../protocol/errors";
import { bounded } from "./bounded";
import { explained, Folder } from "./folder";
import { type IgnoreFile, IgnoreRules } from "./ignore-rules";
import { isGitName, MAX_DEPTH } from "./paths";

const MAX_IGNORE_FILE_BYTES = 1024 * 1024;
const MATCHING_MS = { folder: 2000, entry: 2 };
/** Several walks may run at once, and a request waits for a share of each. */
const BUSY_LIMIT_MS = 5;
/** A virtualenv or a build cache (Cargo's target/) says what it is, whatever its name. */
const GENERATED_FOLDER_MARKERS = ["pyvenv.cfg", "CACHEDIR.TAG"];

export interface WalkEntry {
  path: string;
  name: string;
  /** Open until the walk moves on. */
  folder: Folder;
}

interface Facts {
  isFolder: boolean;
  ignored: boolean;
  /** True only of a file. */
  matchesGlob: boolean;
}

export type WalkFilter = (path: string, facts: Facts) => boolean;

/** What the folders above have decided. */
interface Above {
  depth: number;
  ignored: boolean;
  ignoreFiles: IgnoreFile[];
}

/** Everything but folders, in name order. It follows no link and never enters a `.git`. */
export async function* walk(
  root: string,
  keep: WalkFilter,
  glob?: RegExp,
): AsyncGenerator<WalkEntry> {
  let busySince = performance.now();

  async function* visit(folder: Folder, above: Above): typeof entries {
    try {
      if (above.depth > MAX_DEPTH) {
        throw new BridgeError("too_large", `"${folder.path}" is nested too deeply. Remove it.`);
      }
      const { kept, ignoreFiles } = await select(folder, above, keep, glob);
      for (const { entry, ignored } of kept) {
        if (performance.now() - busySince > BUSY_LIMIT_MS) {
          await yieldToOthers();
          busySince = performance.now();
        }
        if (entry.isDirectory()) {
          const child = openIfStillThere(folder, entry.name);
          if (child) yield* visit(child, { depth: above.depth + 1, ignored, ignoreFiles });
        } else {
          yield { path: folder.pathOf(entry.name), name: entry.name, folder };
        }
      }
    } finally {
      folder.close();
    }
  }

  const top = { depth: 0, ignored: false, ignoreFiles: [] };
  const entries: AsyncGenerator<WalkEntry> = visit(Folder.openRoot(root), top);
  yield* entries;
}

/** The file's bytes, or nothing if it is too large, not a plain file, or gone by now. */
export function readIfPlain(folder: Folder, name: string, maxBytes: number): Buffer | undefined {
  try {
    return folder.read(name, maxBytes);
  } catch (error) {
    if (error instanceof BridgeError || errnoOf(error)) return undefined;
    throw error;
  }
}

async function select(folder: Folder, above: Above, keep: WalkFilter, glob?: RegExp) {
  const entries = folder
    .entries()
    .filter(({ name }) => !isGitName(name))
    .sort(byName);
  const has = (name: string) => entries.some((entry) => entry.name === name);
  const allIgnored = above.ignored || (folder.path !== "" && GENERATED_FOLDER_MARKERS.some(has));
  const ownRules = has(".gitignore") && readIfPlain(folder, ".gitignore", MAX_IGNORE_FILE_BYTES);
  const ignoreFiles = [...above.ignoreFiles];
  if (ownRules) ignoreFiles.push({ folder: folder.path, text: ownRules.toString() });

  const subjects = entries.map((entry) => ({
    path: folder.pathOf(entry.name),
    isFolder: entry.isDirectory(),
  }));
  const judged = await judge(subjects, allIgnored ? "all" : ignoreFiles, glob);
  const kept = entries.flatMap((entry, index) => {
    const facts = judged[index];
    return facts && keep(facts.path, facts) ? [{ entry, ignored: facts.ignored }] : [];
  });
  return { kept, ignoreFiles };
}

const judge = bounded(
  {
    pattern: "The glob, or a line in a .gitignore,",
    ms: (subjects) => MATCHING_MS.folder + subjects.length * MATCHING_MS.entry,
  },
  (
    subjects: { path: string; isFolder: boolean }[],
    ignore: IgnoreFile[] | "all",
    glob?: RegExp,
  ) => {
    const rules = ignore === "all" ? undefined : new IgnoreRules(ignore);
    return subjects.map(({ path, isFolder }) => ({
      path,
      isFolder,
      ignored: rules?.ignores(path, isFolder) ?? true,
      matchesGlob: !isFolder && glob?.test(path) === true,
    }));
  },
);

function openIfStillThere(parent: Folder, name: string): Folder | undefined {
  try {
    return parent.openFolder(name);
  } catch (error) {
    const errno = errnoOf(error);
    if (errno === undefined || ["ENOENT", "ENOTDIR", "ELOOP", "EINVAL"].includes(errno)) return;
    throw explained(error, parent.pathOf(name));
  }
}

function byName(a: Dirent, b: Dirent): number {
  return a.name < b.name ? -1 : 1;
}
