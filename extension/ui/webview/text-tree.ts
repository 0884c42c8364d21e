// Parses what users and agents write into a tree of the few things that a page draws.
import MarkdownIt, { type Token } from "markdown-it";
import type { FileReference } from "../pages/messages";
import { fileInCode, fileInTarget, splitAtFiles, webAddress } from "./references";

export type Piece =
  | string
  | { tag: string; class?: string; start?: number; children: Piece[] }
  | { code: string; language: string }
  | { url: string; children: Piece[] }
  | { file: FileReference; children: Piece[] };

/** Past any of these, a text is shown whole, as it was written. */
export const MAX_PARSED_CHARS = 300_000;
const MAX_TOKENS = 60_000;
const MAX_NESTING = 20;

/** Such as "&#x202e;", which only parsing turns into a control. */
const CONTROLS = /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu;

// A link's definition would be drawn as nothing, and no words may be hidden.
const markdown = new MarkdownIt({ html: false, linkify: true, maxNesting: MAX_NESTING }).disable(
  "reference",
);
// Every target is shown, and `linkTo` decides which of them can be followed.
markdown.validateLink = () => true;
// "main.py" is a file, though ".py" is also a country's domain.
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });

const asWritten = new MarkdownIt("zero").enable("fence");

export function treeOf(text: string, isMarkdown: boolean): Piece[] {
  const unparsed = [{ tag: "p", class: "as-written", children: [text] }];
  if (text.length > MAX_PARSED_CHARS) return unparsed;
  const blocks = (isMarkdown ? markdown : asWritten).parse(text, {});
  const tokens = blocks.flatMap((block) => [block, ...(block.children ?? [])]);
  // The parser drops blocks that are nested more deeply.
  const isTooDeep = tokens.some(({ level }) => level >= MAX_NESTING - 1);
  if (tokens.length > MAX_TOKENS || isTooDeep) return unparsed;
  const lines = text.split("\n");
  return isMarkdown ? piecesOf(withWholeTables(blocks, lines)) : writtenPieces(blocks, lines);
}

/** A row's extra cells, as a stray "|" makes them, would be dropped. Such a table stays as text. */
function withWholeTables(blocks: Token[], lines: string[]): Token[] {
  const cellsIn = (row: string) =>
    row
      .trim()
      .replace(/^[>\s]*\||(?<!\\)\|$/g, "")
      .split(/(?<!\\)\|/).length;
  let isSkipping = false;
  return blocks.filter((block) => {
    if (isSkipping) {
      isSkipping = block.type !== "table_close";
      return false;
    }
    if (block.type !== "table_open" || !block.map) return true;
    const rows = lines.slice(...block.map);
    const columns = cellsIn(rows[1] ?? "");
    isSkipping = rows.slice(2).some((row) => cellsIn(row) > columns);
    if (isSkipping)
      Object.assign(block, { type: "code_block", nesting: 0, content: rows.join("\n") });
    return true;
  });
}

/** Fences, and between them the very lines, with their indentation. */
function writtenPieces(blocks: Token[], lines: string[]): Piece[] {
  const between = (from: number, to?: number): Piece[] => {
    const text = lines.slice(from, to).join("\n").replace(/^\n+/, "").trimEnd();
    return text === "" ? [] : [{ tag: "p", class: "as-written", children: withFiles(text) }];
  };
  const pieces: Piece[] = [];
  let next = 0;
  for (const block of blocks) {
    if (block.type !== "fence" || !block.map) continue;
    pieces.push(...between(next, block.map[0]), ...codeBlock(block));
    next = block.map[1];
  }
  return [...pieces, ...between(next)];
}

function piecesOf(tokens: Token[]): Piece[] {
  const outer: { opening: Token; before: Piece[] }[] = [];
  let pieces: Piece[] = [];
  for (const token of tokens) {
    if (token.nesting === 1) {
      outer.push({ opening: token, before: pieces });
      pieces = [];
      continue;
    }
    const closed = token.nesting === -1 ? outer.pop() : undefined;
    const isInLink = outer.some(({ opening }) => opening.type === "link_open");
    const made = closed ? container(closed.opening, pieces) : leaf(token, isInLink);
    pieces = closed?.before ?? pieces;
    for (const piece of made) pieces.push(piece);
  }
  return pieces;
}

function container(opening: Token, children: Piece[]): Piece[] {
  const { type, tag, hidden } = opening;
  const attribute = (name: string) => String(opening.attrGet(name) ?? "");
  if (hidden) return children;
  if (type === "link_open") return linkTo(attribute("href"), attribute("title"), children);
  // An agent's heading must not pass for one of the page's own.
  if (type === "heading_open") {
    const level = Number(tag.slice(1));
    return [{ tag: `h${Math.min(level + 3, 6)}`, children }];
  }
  if (type === "ordered_list_open")
    return [{ tag, start: Number(attribute("start") || 1), children }];
  const alignment = /right|center/.exec(attribute("style"))?.[0];
  return [{ tag, ...(alignment && { class: alignment }), children }];
}

function leaf(token: Token, isInLink: boolean): Piece[] {
  const text = token.content.replace(CONTROLS, "");
  const words = () => (isInLink ? [text] : withFiles(text));
  switch (token.type) {
    case "inline":
      return piecesOf(token.children ?? []);
    case "fence":
    case "code_block":
      return codeBlock(token);
    case "code_inline": {
      const file = isInLink ? undefined : fileInCode(text);
      return [{ tag: "code", children: file ? [{ file, children: [text] }] : words() }];
    }
    case "softbreak":
    case "hardbreak":
      return [{ tag: "br", children: [] }];
    case "hr":
      return [{ tag: "hr", children: [] }];
    case "image": {
      const [source, title] = ["src", "title"].map((name) => String(token.attrGet(name) ?? ""));
      const label = `Image: ${text}`.trimEnd();
      return isInLink ? [label] : linkTo(source ?? "", title ?? "", [label]);
    }
    default:
      return text === "" ? [] : words();
  }
}

/** Words after the language's name are shown too. */
function codeBlock({ content, info }: Token): Piece[] {
  const caption = info.trim();
  const [language = ""] = caption.split(/[\s:]/, 1);
  const block = { code: content.replace(/\n$/, ""), language };
  if (/^[\w+#-]{0,20}$/.test(caption)) return [block];
  return [{ tag: "p", class: "note", children: withFiles(caption) }, block];
}

/** Only a web page or a file can be opened, and the reader always sees which. */
function linkTo(target: string, title: string, children: Piece[]): Piece[] {
  const label = textOf(children);
  const beside = (shown: string): Piece[] => {
    const isPlain = label === shown || `${label}/` === shown;
    const words = [isPlain ? "" : shown, title].filter(Boolean).join(" ").replace(CONTROLS, "");
    return words === "" ? [] : [{ tag: "span", class: "target", children: [` (${words})`] }];
  };
  const url = webAddress(target);
  if (url) return [{ url, children }, ...beside(url)];
  const decoded = markdown.normalizeLinkText(target);
  const file = fileInTarget(decoded);
  return [...(file ? [{ file, children }] : children), ...beside(decoded)];
}

function withFiles(text: string): Piece[] {
  return splitAtFiles(text).map(({ text, file }) => (file ? { file, children: [text] } : text));
}

export function textOf(pieces: Piece[]): string {
  const each = (piece: Piece) => {
    if (typeof piece === "string") return piece;
    return "code" in piece ? piece.code : textOf(piece.children);
  };
  return pieces.map(each).join("");
}
