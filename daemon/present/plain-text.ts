import { stripVTControlCharacters } from "node:util";

const LINE_BREAK = /\r\n|[\r\v\f\u0085\u2028\u2029]/g;
const CONTROL = /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu;

/** Text that can only be read: no escape sequence, bidi control or control but tab and newline. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text).replace(LINE_BREAK, "\n").replace(CONTROL, "");
}

export function oneLine(text: string): string {
  return plainText(text).replace(/\s+/g, " ").trim();
}

/** The start of a text, on one line, cut between characters as a reader sees them. */
export function excerpt(text: string, maxCharacters: number): string {
  const kept: string[] = [];
  for (const { segment } of new Intl.Segmenter().segment(oneLine(text))) {
    if (kept.length === maxCharacters) return `${kept.slice(0, -1).join("").trimEnd()}…`;
    kept.push(segment);
  }
  return kept.join("");
}

/** Whether a text has each of the words that the user typed, in any letter case. */
export function hasWords(text: string, typed: string): boolean {
  const folded = caseless(text);
  return caseless(typed)
    .split(/\s+/)
    .every((word) => folded.includes(word));
}

/** Through both cases, so that ß meets SS and ς meets Σ. The Turkish İ loses its dot to meet i. */
function caseless(text: string): string {
  return text.normalize("NFKC").toLowerCase().toUpperCase().replaceAll("I\u0307", "I").normalize();
}

/** For a command that the user may be about to allow: no character is dropped, and none can hide. */
export function withUnseenSpelledOut(code: string): string {
  return code.replace(
    /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
    (unseen) => `\\u{${unseen.codePointAt(0)?.toString(16) ?? ""}}`,
  );
}

/** Backticks that nothing in the text can close: by default, those of a code block. */
export function fenceFor(text: string, shortest = 3): string {
  const runs = text.match(/`+/g) ?? [];
  return "`".repeat(runs.reduce((length, run) => Math.max(length, run.length + 1), shortest));
}

/** Any text as one code span. */
export function inlineCode(text: string): string {
  const line = oneLine(text);
  const ticks = fenceFor(line, 1);
  return line.includes("`") ? `${ticks} ${line} ${ticks}` : `${ticks}${line}${ticks}`;
}

/** The first of a list that may be long, and how many more there are. */
export function nameSome(names: string[], limit = 20): string {
  const more = names.length > limit ? ` and ${names.length - limit} more` : "";
  return names.slice(0, limit).join(", ") + more;
}

/** One for each file. Only a line feed ends a line of a diff, so no file's text can begin one. */
export function diffSections(diff: string): string[] {
  return diff.split(/(?<=\n)(?=diff --git )/);
}
