import { fenceFor, withUnseenSpelledOut } from "../../../present/plain-text";

export { inlineCode as code } from "../../../present/plain-text";

/** Any text as one code block, with invisible characters spelled out so that none can hide. */
export function codeBlock(text: string, language = ""): string {
  const fence = fenceFor(text);
  return `${fence}${language}\n${withUnseenSpelledOut(text)}\n${fence}`;
}

export function quoted(text: string): string {
  return text.trim().replace(/^/gm, "> ");
}

export function paragraphs(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

/** With its zone, since the reader may be elsewhere. */
export function timeOfDay(epochMs: number): string {
  const style = { hour: "2-digit", minute: "2-digit", timeZoneName: "short" } as const;
  return new Date(epochMs).toLocaleTimeString("en-GB", style);
}
