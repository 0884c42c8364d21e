import { realpathSync } from "node:fs";
import path from "node:path";

/** Whether `target` is `folder` or lies below it. Both must be real paths. */
export function isInside(target: string, folder: string): boolean {
  const relative = path.relative(folder, target);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}

export function realPathIfAny(target: string): string | undefined {
  try {
    return realpathSync.native(target);
  } catch {
    return undefined;
  }
}

/** Like `isInside`, for folders that may be links or be missing. */
export function isInsideAny(target: string, folders: string[]): boolean {
  return folders.map(realPathIfAny).some((real) => real !== undefined && isInside(target, real));
}
