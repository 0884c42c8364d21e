import { realpathSync } from "node:fs";
import { isInside } from "../host/is-inside";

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
