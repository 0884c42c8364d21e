import * as z from "zod";
import { BridgeError, invalidInput } from "../../protocol/errors";

/** Short enough that no client cuts a result, or moves it to a file. */
const PAGE_CHARS = 20_000;

export const offset = z.int().min(0).default(0).describe("nextOffset of the page before.");
export const nextOffset = z.int().nullable().describe("Null on the last page.");

/** Where to go on in a text that may change between pages. */
export const place = {
  offset,
  sha256: z.string().optional().describe("That of the page before. Needed with an offset."),
};

/** As many as fit on a page, and at least one. */
export function firstPage<Item>(items: Item[]): Item[] {
  let size = 0;
  const end = items.findIndex((item) => (size += JSON.stringify(item).length) > PAGE_CHARS);
  return end === -1 ? items : items.slice(0, Math.max(end, 1));
}

export function pageOfItems<Item>(all: Item[], start: number) {
  requireWithin(all.length, start);
  const items = firstPage(all.slice(start));
  const end = start + items.length;
  return { total: all.length, nextOffset: end < all.length ? end : null, items };
}

export function pageOfText(text: string, start: number) {
  requireWithin(text.length, start);
  let end = start + PAGE_CHARS;
  const splitsPair = (text.codePointAt(end - 1) ?? 0) > 0xffff;
  if (splitsPair) end -= 1;
  return { nextOffset: end < text.length ? end : null, content: text.slice(start, end) };
}

/** Else the start of an earlier text could be joined to the end of the approved one. */
export function requireSameText(asked: { offset: number; sha256?: string }, sha256: string): void {
  if (asked.offset === 0 || asked.sha256 === sha256) return;
  if (asked.sha256 === undefined) {
    throw invalidInput("With an offset, give the sha256 of the page before.");
  }
  throw new BridgeError(
    "conflict",
    "The text has changed since the page before. Discard the pages that you have, and start from offset 0.",
  );
}

function requireWithin(length: number, start: number): void {
  if (start <= length) return;
  throw invalidInput(`The offset is past the end (${length}). Start from 0.`);
}
