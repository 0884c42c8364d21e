import { isInside } from "../host/is-inside";

/** The folders that both lists cover, where either may name a folder around the other's. */
export function commonFolders(before: string[], after: string[]): string[] {
  const covered = (folders: string[], by: string[]) =>
    folders.filter((folder) => by.some((outer) => isInside(folder, outer)));
  return [...new Set([...covered(before, after), ...covered(after, before)])];
}
