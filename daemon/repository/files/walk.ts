import type { Dirent } from "node:fs";
import { setImmediate as yieldToOthers } from "node:timers/promises";
import { errnoOf } from "../../host/errors";
import { BridgeError } from "../../protocol/errors";
import { bounded } from "./bounded";
import { explained, Folder } from "./folder";
import { IgnoreRules } from "./ignore-rules";
import { isGitName, MAX_DEPTH } from "./paths";

const MAX_IGNORE_FILE_BYTES = 1024 * 1024;
const FOLDER_TIMEOUT_MS = 10_000;
const BUSY_LIMIT_MS = 20;
/** A virtualenv or a build cache (Cargo's target/) says what it is, whatever its name. */
const GENERATED_FOLDER_MARKERS = ["pyvenv.cfg", "CACHEDIR.TAG"];

export interface WalkEntry {
  path: string;
  name: string;
  /** Open until the walk moves on. */
  folder: Folder;
}

export type WalkFilter = (path: string, facts: { isFolder: boolean; ignored: boolean }) => boolean;

/** Everything but folders, in name order. It follows no link and never enters a `.git`. */
export async function* walk(root: string, keep: WalkFilter): AsyncGenerator<WalkEntry> {
  const rules = new IgnoreRules();
  let busySince = performance.now();

  async function* visit(folder: Folder, depth: number, inIgnored: boolean): typeof entries {
    try {
      if (depth > MAX_DEPTH) {
        throw new BridgeError("too_large", `"${folder.path}" is nested too deeply. Remove it.`);
      }
      for (const { entry, ignored } of select(folder, rules, inIgnored, keep)) {
        if (performance.now() - busySince > BUSY_LIMIT_MS) {
          await yieldToOthers();
          busySince = performance.now();
        }
        if (entry.isDirectory()) {
          const child = openIfStillThere(folder, entry.name);
          if (child) yield* visit(child, depth + 1, ignored);
        } else {
          yield { path: folder.pathOf(entry.name), name: entry.name, folder };
        }
      }
    } finally {
      folder.close();
    }
  }

  const entries: AsyncGenerator<WalkEntry> = visit(Folder.openRoot(root), 0, false);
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

function select(folder: Folder, rules: IgnoreRules, inIgnored: boolean, keep: WalkFilter) {
  const entries = folder.entries().filter(({ name }) => !isGitName(name));
  const has = (name: string) => entries.some((entry) => entry.name === name);
  const allIgnored = inIgnored || (folder.path !== "" && GENERATED_FOLDER_MARKERS.some(has));
  const ownRules = has(".gitignore") && readIfPlain(folder, ".gitignore", MAX_IGNORE_FILE_BYTES);

  return bounded("The glob, or a line in a .gitignore,", FOLDER_TIMEOUT_MS, () => {
    if (ownRules) rules.add(folder.path, ownRules.toString());
    return entries.sort(byName).flatMap((entry) => {
      const path = folder.pathOf(entry.name);
      const isFolder = entry.isDirectory();
      const ignored = allIgnored || rules.ignores(path, isFolder);
      return keep(path, { isFolder, ignored }) ? [{ entry, ignored }] : [];
    });
  });
}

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
