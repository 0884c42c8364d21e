import { createTwoFilesPatch } from "diff";
import { onLongTexts } from "../long-text";

/** Finding a smallest diff is quadratic in the lines changed; past this it is not worth it. */
const MAX_DIFF_EDITS = 2000;
/** A shorter passage that two texts share is not worth a reference. */
const BLOCK_CHARS = 64;

interface Side {
  version: number;
  content: string;
}

/** A text in terms of another: pieces of its own, and ranges of the other as start and end. */
export type Delta = (string | [number, number])[];

/** For people and models to read. */
export function diffBetween(before: Side, after: Side): string {
  const nameOf = ({ version }: Side) => `draft.md v${version}`;
  return unifiedDiff(nameOf(before), nameOf(after), before.content, after.content);
}

const unifiedDiff = onLongTexts(
  "unifiedDiff",
  (oldName: string, newName: string, before: string, after: string) =>
    createTwoFilesPatch(oldName, newName, before, after, undefined, undefined, {
      maxEditLength: MAX_DIFF_EDITS,
    }) ?? `More than ${MAX_DIFF_EDITS} lines changed: compare the two versions whole.\n`,
);

/** For storage. Unlike a diff, it takes linear time, and stays small within one long line. */
export const deltaFrom = onLongTexts("deltaFrom", (other: string, text: string): Delta => {
  const blocks = new Map<string, number>();
  for (let at = 0; at + BLOCK_CHARS <= other.length; at += BLOCK_CHARS) {
    const block = other.slice(at, at + BLOCK_CHARS);
    if (!blocks.has(block)) blocks.set(block, at);
  }

  const delta: Delta = [];
  let done = 0;
  for (let at = 0; at + BLOCK_CHARS <= text.length;) {
    const start = blocks.get(text.slice(at, at + BLOCK_CHARS));
    if (start === undefined) {
      at += 1;
      continue;
    }
    const length = sharedLength(other.slice(start), text.slice(at));
    delta.push(text.slice(done, at), [start, start + length]);
    done = at += length;
  }
  return [...delta, text.slice(done)];
});

export function applyDelta(other: string, delta: Delta): string {
  return delta.map((piece) => (typeof piece === "string" ? piece : other.slice(...piece))).join("");
}

/** In whole blocks. */
function sharedLength(one: string, other: string): number {
  const blockOf = (text: string, at: number) => text.slice(at, at + BLOCK_CHARS);
  const limit = Math.min(one.length, other.length) - BLOCK_CHARS;
  let length = 0;
  while (length <= limit && blockOf(one, length) === blockOf(other, length)) length += BLOCK_CHARS;
  return length;
}
