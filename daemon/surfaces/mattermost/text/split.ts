import { inThreadIfLong } from "../../../host/threads";
import { plainText } from "../../../present/plain-text";
import { defuse } from "./defuse";
import { type Fence, structureOf } from "./structure";

const MAX_INFO_CHARS = 30;
const TABLE_HEAD = /^(?=.*\|).*\n[ |:]*-[ |:-]*\n/;

/**
 * Cuts Markdown into parts of at most `limit` characters: between blocks where it can, else between
 * lines, else between words. A code block is closed and opened again, and a table repeats its head.
 */
export function splitMarkdown(text: string, limit: number): string[] {
  if (text.length <= limit) return [text];
  const lines = text.split("\n");
  const { blockStarts, fences } = structureOf(text);
  const starts = [0, ...blockStarts.slice(1)];
  const source = (start: number, end: number) => lines.slice(start, end).join("\n");

  const pieces = starts.flatMap((start, index) => {
    const end = starts[index + 1] ?? lines.length;
    if (source(start, end).length <= limit) return [source(start, end)];
    const cut: string[] = [];
    let next = start;
    for (const fence of fences.filter((inner) => inner.start >= start && inner.start < end)) {
      cut.push(...cutProse(source(next, fence.start), limit), ...cutFence(fence, limit));
      next = fence.end;
    }
    return [...cut, ...cutProse(source(next, end), limit), ""];
  });
  return pack(pieces, limit);
}

function pack(pieces: string[], limit: number): string[] {
  const parts: string[] = [];
  for (const piece of pieces) {
    const last = parts.at(-1);
    if (last === undefined || last.length + 1 + piece.length > limit) parts.push(piece);
    else parts[parts.length - 1] = `${last}\n${piece}`;
  }
  return parts.map((part) => part.replace(/^\n+/, "")).filter((part) => part.trim() !== "");
}

/** A block in a list or a quotation leaves it, since the next post would not be inside it. */
function cutFence({ marker, info, code }: Fence, limit: number): string[] {
  const opening = marker + info.trim().slice(0, MAX_INFO_CHARS);
  const room = limit - opening.length - marker.length - 2;
  if (room < limit / 4) return cutProse(`${opening}\n${code}`, limit);
  const pieces = cutText(code.replace(/\n$/, ""), room);
  return pieces.map((piece) => `${opening}\n${piece}\n${marker}`);
}

function cutProse(text: string, limit: number): string[] {
  if (text.trim() === "") return [];
  const found = TABLE_HEAD.exec(text)?.[0] ?? "";
  const head = found.length < limit / 2 ? found : "";
  return cutText(text.slice(head.length), limit - head.length).map((piece) => head + piece);
}

/** Only the line break at a cut is dropped. */
function cutText(text: string, limit: number): string[] {
  const pieces: string[] = [];
  let rest = text;
  while (rest.length > limit) {
    const lineEnd = rest.lastIndexOf("\n", limit);
    const end = lineEnd > 0 ? lineEnd : endWithinLine(rest, limit);
    pieces.push(rest.slice(0, end));
    rest = rest.slice(lineEnd > 0 ? end + 1 : end);
  }
  return [...pieces, rest];
}

function endWithinLine(line: string, limit: number): number {
  const canStartLine = (at: number) =>
    !/^(\s*(```|~~~)|[\udc00-\udfff])/.test(line.slice(at, at + 8));
  for (let at = limit; at > limit / 2; at -= 1) {
    if (line[at - 1] === " " && canStartLine(at)) return at;
  }
  return canStartLine(limit) ? limit : limit - 1;
}

/** The messages that carry a text: each inert by itself, and within the limit. */
export function renderPosts(text: string, limit: number): string[] {
  return fitted(plainText(text), limit, limit);
}

export const renderLongPosts = inThreadIfLong("renderPosts", renderPosts);

/** Defusing adds characters, so a part that has outgrown the limit is cut again. */
function fitted(text: string, cutAt: number, limit: number): string[] {
  return splitMarkdown(text, cutAt).flatMap((part) => {
    const inert = defuse(part);
    if (inert.length <= limit) return [inert];
    return fitted(part, Math.floor((part.length * limit * 0.95) / inert.length), limit);
  });
}
