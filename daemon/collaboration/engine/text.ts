import { fenceFor } from "../../present/plain-text";

/** Line wrapping does not change the words, also in scripts that have no spaces. */
export function withoutSpaces(text: string): string {
  return text.normalize("NFC").replace(/\s+/g, "");
}

export function containsWords(text: string, words: string): boolean {
  return withoutSpaces(text).includes(withoutSpaces(words));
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
