import { isUtf8 } from "node:buffer";
import { invalidInput } from "../../protocol/errors";

const SAMPLE_BYTES = 8000;
const TAB = 9;

/** Like Git's test, except that one NUL slipped into source code does not hide the file. */
export function isBinary(bytes: Buffer): boolean {
  const sample = bytes.subarray(0, SAMPLE_BYTES);
  if (!sample.includes(0)) return false;
  return !isUtf8(bytes) || sample.filter((byte) => byte < TAB).length > sample.length / 10;
}

export function splitLines(text: string): string[] {
  const lines = text.split(/\r?\n/);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

/** Agents see and write LF; a file that uses CRLF throughout keeps it. */
export function withLineEndingsOf(original: string, text: string): string {
  const usesCrlf = original.includes("\r\n") && !/(?<!\r)\n/.test(original);
  return usesCrlf ? text.replace(/\r?\n/g, "\r\n") : text;
}

export interface Replacement {
  oldText: string;
  newText: string;
  /** Replace every occurrence. Without it there must be exactly one. */
  all?: boolean;
}

export function replaceExactly(path: string, text: string, edit: Replacement) {
  if (edit.oldText === "")
    throw invalidInput("The text to replace is empty. Write the file instead.");
  if (edit.oldText === edit.newText) throw invalidInput("The old and the new text are the same.");

  const places = occurrences(text, edit.oldText);
  if (places.length === 0) throw invalidInput(`The text is not in "${path}". ${hint(text, edit)}`);
  if (places.length > 1 && !edit.all) {
    const lines = places.slice(0, 10).map(({ start }) => text.slice(0, start).split("\n").length);
    throw invalidInput(
      `The text occurs ${places.length} times in "${path}" (lines ${lines.join(", ")}). ` +
        "Include more of the lines around it, or ask to replace all.",
    );
  }

  let result = "";
  let done = 0;
  for (const { start, end } of places) {
    const old = text.slice(start, end);
    result += text.slice(done, start);
    result += withLineEndingsOf(old.includes("\n") ? old : text, edit.newText);
    done = end;
  }
  return { text: result + text.slice(done), replaced: places.length };
}

/** Where `wanted` occurs, taking LF and CRLF as the same, even in a file that mixes them. */
function occurrences(text: string, wanted: string): { start: number; end: number }[] {
  const plain = text.replaceAll("\r\n", "\n");
  const needle = wanted.replaceAll("\r\n", "\n");
  let inPlain = 0;
  let inText = 0;
  const advanceTo = (index: number) => {
    for (; inPlain < index; inPlain++) inText += text.startsWith("\r\n", inText) ? 2 : 1;
    return inText;
  };

  const places = [];
  for (let at = plain.indexOf(needle); at >= 0; at = plain.indexOf(needle, at + needle.length)) {
    places.push({ start: advanceTo(at), end: advanceTo(at + needle.length) });
  }
  return places;
}

function hint(text: string, { oldText }: Replacement): string {
  const firstLine = oldText.trim().split("\n", 1)[0]?.trim();
  const index = firstLine ? splitLines(text).findIndex((line) => line.includes(firstLine)) : -1;
  return index < 0
    ? "Read the file again and copy the text exactly."
    : `Its first line is at line ${index + 1}: read from there and copy the text, spaces included.`;
}
