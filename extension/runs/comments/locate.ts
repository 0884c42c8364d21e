import { diffLines } from "diff";

/** Past this, two texts are taken to have nothing in common, so that a rewrite costs no time. */
const MAX_CHANGED_LINES = 2000;

export interface Location {
  /** Counted from 1. */
  line: number;
  lastLine: number;
  /** What it was about has since been changed or removed. */
  outdated: boolean;
}

/** Where a remark on `original` belongs in `current`: at its quote or, failing that, where its line went. */
export function locate(
  { line, quote }: { line: number; quote: string },
  original: string,
  current: string,
): Location {
  const follow = lineFollower(original, current);
  const moved = follow(line);
  const breaks = breaksIn(quote.trimEnd());
  const isIntact = Array.from({ length: breaks + 1 }, (_, below) => follow(line + below)).every(
    (each, below) => each.kept && each.line === moved.line + below,
  );
  const found = linesWith(quote, current);
  // If one "}" of many has gone, the nearest other one is not it.
  const isGone = !isIntact && found.length < linesWith(quote, original).length;
  const distance = (candidate: number) => Math.abs(candidate - moved.line);
  const [nearest] = found.toSorted((a, b) => distance(a) - distance(b));
  if (nearest !== undefined && !isGone) {
    return { line: nearest, lastLine: nearest + breaks, outdated: false };
  }
  const place = Math.max(1, Math.min(moved.line, breaksIn(current.trimEnd()) + 1));
  return { line: place, lastLine: place, outdated: !isIntact };
}

/** Says where a line of `original` is in `current`, and whether it is unchanged. */
function lineFollower(original: string, current: string) {
  const options = {
    stripTrailingCr: true,
    ignoreNewlineAtEof: true,
    maxEditLength: MAX_CHANGED_LINES,
  };
  const changes = diffLines(original, current, options) ?? [];
  return (line: number) => {
    let [oldLine, newLine] = [1, 1];
    for (const { added, removed, count } of changes) {
      if (!added && line < oldLine + count) {
        return removed
          ? { line: newLine, kept: false }
          : { line: newLine + line - oldLine, kept: true };
      }
      if (!added) oldLine += count;
      if (!removed) newLine += count;
    }
    return { line, kept: original === current };
  };
}

/** The line on which each occurrence starts. */
function linesWith(quote: string, text: string): number[] {
  if (quote.trim() === "") return [];
  const pieces = text.replaceAll("\r\n", "\n").split(quote).slice(0, -1);
  let line = 1;
  return pieces.map((before) => {
    const start = line + breaksIn(before);
    line = start + breaksIn(quote);
    return start;
  });
}

function breaksIn(text: string): number {
  return text.split("\n").length - 1;
}
