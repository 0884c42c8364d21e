import { isAbsolute, posix } from "node:path";
import { invalidInput } from "../../protocol/errors";

export const MAX_DEPTH = 64;
const MAX_PATH_CHARS = 4096;

/** Whether some file system would take this name for `.git`: any case, NTFS and HFS+ aliases. */
export function isGitName(name: string): boolean {
  const visible = name.replace(/[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g, "");
  return visible.split("\\").some((part) => /^(\.git|git~1)[. ]*(:.*)?$/is.test(part));
}

/** A path from an agent in its plain form: relative, with `/`, and "" for the root itself. */
export function confinedPath(root: string, input: string): string {
  if (input.length > MAX_PATH_CHARS || input.includes("\0")) {
    throw invalidInput(`A path has at most ${MAX_PATH_CHARS} characters, and no NUL.`);
  }
  // Stack traces and compilers print absolute paths, so those inside the root are welcome.
  const relative = `${input}/`.startsWith(`${root}/`) ? `.${input.slice(root.length)}` : input;
  const names = posix.normalize(relative).split("/");
  if (isAbsolute(relative) || names.includes("..")) {
    throw invalidInput(
      `"${input}" is outside the worktree. Give a path from its root, like src/app.ts.`,
    );
  }
  if (names.some(isGitName)) {
    throw invalidInput(
      `"${input}" belongs to Git, which is off limits. Changes are committed for you.`,
    );
  }
  if (names.length > MAX_DEPTH) throw invalidInput(`A path has at most ${MAX_DEPTH} levels.`);
  return names.filter((name) => name !== "" && name !== ".").join("/");
}

/** "a/b/c" gives "a" and "a/b". */
export function foldersAbove(path: string): string[] {
  const names = path.split("/");
  return names.slice(1).map((_, index) => names.slice(0, index + 1).join("/"));
}

/** Every folder that holds one of them, at any depth. */
export function foldersHolding(paths: string[]): Set<string> {
  const parents = new Set(paths.map((path) => path.slice(0, path.lastIndexOf("/") + 1)));
  return new Set([...parents].flatMap(foldersAbove));
}

export function isWithin(path: string, folder: string): boolean {
  return folder === "" || path === folder || path.startsWith(`${folder}/`);
}

export const NOT_UTF8 = "its name is not UTF-8";

/** Bytes that are not UTF-8 were replaced when it was read, so it may name nothing on disk. */
export function hasLossyName(path: string): boolean {
  return path.includes("\uFFFD");
}
