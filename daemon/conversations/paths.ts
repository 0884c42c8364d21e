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

/** The real paths of those that exist. */
export function realPaths(targets: string[]): string[] {
  return targets.flatMap((target) => realPathIfAny(target) ?? []);
}
