import MarkdownIt from "markdown-it";

/** Like the server's parser, it knows no headings, rules, tables or HTML. */
const parser = new MarkdownIt("commonmark", { html: false }).disable([
  "heading",
  "lheading",
  "hr",
  "reference",
  "inline",
]);

/** A fenced code block. `start` and `end` count lines, and `end` is the first line after it. */
export interface Fence {
  start: number;
  end: number;
  marker: string;
  info: string;
  code: string;
}

export function structureOf(text: string): { blockStarts: number[]; fences: Fence[] } {
  const blockStarts: number[] = [];
  const fences: Fence[] = [];
  for (const { map, level, type, markup, info, content } of parser.parse(text, {})) {
    if (!map) continue;
    const [start, end] = map;
    if (level === 0) blockStarts.push(start);
    if (type === "fence") fences.push({ start, end, marker: markup, info, code: content });
  }
  return { blockStarts, fences };
}
