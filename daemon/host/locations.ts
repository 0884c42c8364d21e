// Where a path leads, and what lies around it.
import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { errnoOf } from "./errors";
import { textOf } from "./read";

/** Where a path leads, even if its end, or a link's target, has yet to be created. */
export function realPath(path: string): string {
  let isLink = false;
  try {
    // Each turn asks about dozens of missing paths, and an error is slow to make.
    const stats = lstatSync(path, { throwIfNoEntry: false });
    isLink = stats?.isSymbolicLink() === true;
    if (stats) return realpathSync.native(path);
  } catch (error) {
    if (errnoOf(error) !== "ENOENT") return path;
  }
  if (dirname(path) === path) return path;
  const folder = realPath(dirname(path));
  return isLink ? realPath(resolve(folder, readlinkSync(path))) : join(folder, basename(path));
}

export function realPathIfAny(target: string): string | undefined {
  try {
    return realpathSync.native(target);
  } catch {
    return undefined;
  }
}

/** Whether `target` is `folder` or lies below it. It follows no link. */
export function isInside(target: string, folder: string): boolean {
  const way = relative(folder, target);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

/** The folders that both lists cover, where either may name a folder around the other's. */
export function commonFolders(before: string[], after: string[]): string[] {
  const covered = (folders: string[], by: string[]) =>
    folders.filter((folder) => by.some((outer) => isInside(folder, outer)));
  return [...new Set([...covered(before, after), ...covered(after, before)])];
}

/** Like `isInside`, for folders that may be links or be missing. */
export function isInsideAny(target: string, folders: string[]): boolean {
  return folders.map(realPathIfAny).some((real) => real !== undefined && isInside(target, real));
}

export function folderAndThoseAbove(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...folderAndThoseAbove(parent)];
}

/** The root of the checkout that a folder is in, without starting Git. */
export function checkoutAround(folder: string): string | undefined {
  return folderAndThoseAbove(folder).find((each) => existsSync(join(each, ".git")));
}

/** In a linked worktree, `.git` is a file that names the folder. */
export function gitFolderOf(root: string): string {
  return resolve(root, /^gitdir: (.+)/.exec(textOf(join(root, ".git")))?.[1] ?? ".git");
}
