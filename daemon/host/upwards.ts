import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { textOf } from "./read";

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
