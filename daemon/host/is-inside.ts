import path from "node:path";
import { realPathIfAny } from "./real-path";

/** Whether `target` is `folder` or lies below it. It follows no link. */
export function isInside(target: string, folder: string): boolean {
  const relative = path.relative(folder, target);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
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
