import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

export function folderAndThoseAbove(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...folderAndThoseAbove(parent)];
}

/** The root of the checkout that a folder is in, without starting Git. */
export function checkoutAround(folder: string): string | undefined {
  return folderAndThoseAbove(folder).find((each) => existsSync(join(each, ".git")));
}
