import { fenceFor } from "../../present/plain-text";
import { isQuickToScan, onLongTexts } from "./long-text";

/** A letter or digit, except of a script whose lines may break anywhere. */
const OF_A_WORD = String.raw`(?![\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}])[\p{L}\p{N}]`;
const NEEDLESS_SPACE = new RegExp(`(?<!${OF_A_WORD}) | (?!${OF_A_WORD})`, "gu");

/** Wrapping and indentation change no word. But "not able" is not "notable", nor "1 5" "15". */
export function squeezed(text: string): string {
  return text.normalize("NFC").replace(/\s+/g, " ").replace(NEEDLESS_SPACE, "");
}

export const containsQuote = onLongTexts(
  "containsQuote",
  (text: string, quote: string) => squeezed(text).includes(squeezed(quote)),
  isQuickToScan,
);

/** For rendered text, in which markup may have taken the place of a space. */
export function withoutSpaces(text: string): string {
  return text.normalize("NFC").replace(/\s+/g, "");
}

/** A Markdown code block that the text inside cannot close. */
export function fenced(text: string): string {
  const fence = fenceFor(text);
  return `${fence}\n${text}${text.endsWith("\n") ? "" : "\n"}${fence}`;
}

/** Someone's words inside a line of ours: they cannot end the quotation or the line. */
export function quoted(text: string): string {
  return JSON.stringify(text);
}

export function bullets(lines: string[]): string {
  return lines.map((line) => `- ${line}`).join("\n");
}
