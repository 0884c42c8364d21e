import { diffSections } from "../../../present/plain-text";
import { BridgeError } from "../../../protocol/errors";
import type { Files } from "../../../repository/files/files";
import { splitLines } from "../../../repository/files/text";
import { isQuickToScan, onLongTexts } from "../long-text";
import { Refusal } from "../refusal";
import type { SnapshotRecord } from "../state/repository-records";
import { quoted, squeezed } from "../text";

export interface Quotation {
  path: string;
  line: number;
  quote: string;
}

/**
 * Finds a quotation in the snapshot, whatever its indentation, and gives the place where it really
 * starts: models miscount lines, but words that are not there are refused.
 */
export function locate(snapshot: SnapshotRecord, files: Files, given: Quotation): Quotation {
  const path = files.plainPath(given.path);
  const lines = deletedLines(snapshot, path) ?? linesOf(files, path);
  const starts = startLines(lines, given.quote);
  const distance = (line: number) => Math.abs(line - given.line);
  const [nearest] = starts.sort((one, other) => distance(one) - distance(other));
  if (nearest === undefined) {
    throw new Refusal(
      `That quote is not in ${quoted(path)}, so nothing was recorded. Copy one continuous passage from file_read, without line numbers or diff signs. For removed code, quote what now stands nearest to it.`,
    );
  }
  return { path, line: nearest, quote: given.quote };
}

function linesOf(files: Files, path: string): string[] {
  try {
    return splitLines(files.text(path));
  } catch (error) {
    throw error instanceof BridgeError ? new Refusal(error.message) : error;
  }
}

/** A file that the change deletes is known only from the diff. */
function deletedLines({ files, diff }: SnapshotRecord, path: string): string[] | undefined {
  if (!files.some((file) => file.path === path && file.status === "deleted")) return undefined;
  const header = `${diffHeaderOf(path, path)}\n`;
  const part = diffSections(diff).findLast((text) => text.startsWith(header));
  const hunk = splitLines(part?.split(/^@@.*\n/m)[1] ?? "");
  return hunk.filter((line) => line.startsWith("-")).map((line) => line.slice(1));
}

export function diffHeaderOf(oldPath: string, path: string): string {
  return `diff --git ${nameInDiff(`a/${oldPath}`)} ${nameInDiff(`b/${path}`)}`;
}

function nameInDiff(name: string): string {
  return /["\\\t\n]/.test(name) ? JSON.stringify(name) : name;
}

export function startLines(lines: string[], quote: string): number[] {
  return [...startLinesIn(lines.join("\n"), quote)];
}

const startLinesIn = onLongTexts("startLines", findStartLines, isQuickToScan);

function findStartLines(file: string, quote: string): number[] {
  const parts = squeezedLines(file.split("\n"));
  const text = parts.join("");
  const wanted = squeezed(quote);
  const starts: number[] = [];
  let lineEnd = 0;
  let at = text.indexOf(wanted);
  for (const [index, line] of parts.entries()) {
    lineEnd += line.length;
    if (at === -1 || at >= lineEnd) continue;
    starts.push(index + 1);
    at = text.indexOf(wanted, lineEnd);
  }
  return starts;
}

/** Each begins with the space that stands for the line break before it, if that parts two words. */
function squeezedLines(lines: string[]): string[] {
  let lastChar = "";
  return lines.map((line) => {
    const part = squeezed(`${lastChar} ${line}`).slice(lastChar.length);
    lastChar = /.$/u.exec(part.slice(-2))?.[0] ?? lastChar;
    return part;
  });
}
