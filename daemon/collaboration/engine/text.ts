/** Line wrapping does not change the words, also in scripts that have no spaces. */
export function withoutSpaces(text: string): string {
  return text.normalize("NFC").replace(/\s+/g, "");
}

export function containsWords(text: string, words: string): boolean {
  return withoutSpaces(text).includes(withoutSpaces(words));
}

/** A Markdown code block that the text inside cannot close. */
export function fenced(text: string): string {
  const runs = text.match(/`+/g) ?? [];
  const longest = runs.reduce((length, run) => Math.max(length, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}\n${text}${text.endsWith("\n") ? "" : "\n"}${fence}`;
}

/** Someone's words inside a line of ours: they cannot end the quotation or the line. */
export function quoted(text: string): string {
  return JSON.stringify(text);
}

export function bullets(lines: string[]): string {
  return lines.map((line) => `- ${line}`).join("\n");
}
