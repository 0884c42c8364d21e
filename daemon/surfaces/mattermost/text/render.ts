import { plainText } from "../../../present/plain-text";
import { defuse } from "./defuse";
import { splitMarkdown } from "./split";

/** The messages that carry a text: each inert by itself, and within the limit. */
export function renderPosts(text: string, limit: number): string[] {
  return fitted(plainText(text), limit, limit);
}

/** Defusing adds characters, so a part that has outgrown the limit is cut again. */
function fitted(text: string, cutAt: number, limit: number): string[] {
  return splitMarkdown(text, cutAt).flatMap((part) => {
    const inert = defuse(part);
    if (inert.length <= limit) return [inert];
    return fitted(part, Math.floor((part.length * limit * 0.95) / inert.length), limit);
  });
}
