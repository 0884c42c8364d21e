import { readFileSync, statSync } from "node:fs";

/** Empty for a file that is missing or unreadable, and for a pipe, which would block. */
export function textOf(file: string): string {
  try {
    return statSync(file).isFile() ? readFileSync(file, "utf8") : "";
  } catch {
    return "";
  }
}
