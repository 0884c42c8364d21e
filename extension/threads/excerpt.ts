import { fenceFor } from "../../daemon/present/plain-text";

export interface Excerpt {
  /** Such as "src/cart.ts, lines 3-9". */
  place: string;
  language: string;
  text: string;
}

/** The question, followed by each excerpt in a fence that nothing inside it can close. */
export function withExcerpts(question: string, excerpts: Excerpt[]): string {
  const blocks = excerpts.map(({ place, language, text }) => {
    const fence = fenceFor(text);
    return `From ${place}:\n${fence}${language}\n${text.replace(/\r?\n$/, "")}\n${fence}`;
  });
  return [question, ...blocks].join("\n\n");
}
