import { statSync } from "node:fs";

const SMALLEST_PAGE_BYTES = 512;

function sizeOf(file: string): number | undefined {
  return statSync(file, { throwIfNoEntry: false })?.size;
}

export function hasContent(file: string): boolean {
  return (sizeOf(file) ?? 0) > 0;
}

/** SQLite takes an empty file for a new database, and fills up a last page with zeros. */
export function isCutShort(file: string): boolean {
  const size = sizeOf(file);
  if (size === undefined) return false;
  // A checkpoint that was cut off may have left part of a page, which the log then holds whole.
  return size === 0 || (size % SMALLEST_PAGE_BYTES !== 0 && !hasContent(`${file}-wal`));
}
