// The unified diff that goes with a request to change a file.
import { readFileSync, statSync } from "node:fs";
import { relative } from "node:path";
import { structuredPatch } from "diff";
import { isInside } from "../../host/locations";

const MAX_FILE_BYTES = 2 ** 20;
/** Comparing takes time by the square of this. Past it, the whole file shows as replaced. */
const MAX_CHANGED_LINES = 2000;

export interface Replacement {
  oldText: string;
  newText: string;
  everywhere?: boolean;
}

/** Null stands for no file. */
export function diffHeader(cwd: string, from: string | null, to: string | null): string {
  const nameOf = (path: string | null, side: string) => {
    if (path === null) return "/dev/null";
    const name = isInside(path, cwd) ? `${side}/${relative(cwd, path)}` : path;
    return /\p{Cc}/u.test(name) ? JSON.stringify(name) : name;
  };
  return `--- ${nameOf(from, "a")}\n+++ ${nameOf(to, "b")}\n`;
}

export function diffOfTexts(
  cwd: string,
  path: string,
  before: string | null,
  after: string | null,
): string {
  const header = diffHeader(cwd, before === null ? null : path, after === null ? null : path);
  return header + hunksOf(before ?? "", after ?? "");
}

/** Undefined if what it would replace is too large to show, or is not text. */
export function diffOfWrite(cwd: string, path: string, content: string): string | undefined {
  const before = textAt(path);
  return before === undefined ? undefined : diffOfTexts(cwd, path, before, content);
}

/** Programs match loosely. Where the file does not have the very text, only the passages are compared. */
export function diffOfReplacements(cwd: string, path: string, edits: Replacement[]): string {
  const before = textAt(path);
  let after = before ?? undefined;
  for (const { oldText, newText, everywhere } of edits) {
    const pieces = oldText === "" ? [] : (after?.split(oldText) ?? []);
    const isExact = pieces.length === 2 || (everywhere === true && pieces.length > 2);
    after = isExact ? pieces.join(newText) : undefined;
  }
  if (before && after !== undefined) return diffOfTexts(cwd, path, before, after);
  const hunks = edits.map(({ oldText, newText }) => hunksOf(`${oldText}\n`, `${newText}\n`));
  return diffHeader(cwd, path, path) + hunks.join("");
}

function hunksOf(before: string, after: string): string {
  const options = { context: 3, maxEditLength: MAX_CHANGED_LINES };
  const patch = structuredPatch("", "", before, after, "", "", options);
  const range = (start: number, lines: number) => `${lines === 0 ? start - 1 : start},${lines}`;
  return (patch?.hunks ?? [wholeHunk(before, after)])
    .flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`,
      ...lines,
    ])
    .map((line) => `${line}\n`)
    .join("");
}

function wholeHunk(before: string, after: string) {
  const marked = (text: string, mark: string) =>
    (text.match(/[^\n]*\n|[^\n]+/g) ?? []).map((line) => mark + line.replace(/\n$/, ""));
  const [removed, added] = [marked(before, "-"), marked(after, "+")];
  const lines = [...removed, ...added];
  return { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines };
}

/** Null if there is no such file. */
function textAt(path: string): string | null | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return null;
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) return undefined;
    const text = readFileSync(path, "utf8");
    return text.includes("\0") ? undefined : text;
  } catch {
    return undefined;
  }
}
