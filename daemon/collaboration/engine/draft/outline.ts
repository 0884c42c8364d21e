import MarkdownIt from "markdown-it";

// Without the reference rule, "[E1]" stays text even when a "[E1]: url" line defines it.
const parser = new MarkdownIt({ html: true }).disable("reference");

const LINK_BRACKETS: Record<string, string> = { link_open: "[", link_close: "]" };
const CITATION = /[[【]\s*\^?E\d+\b[^\]】\n]{0,500}[\]】]/g;
const ID_OR_RANGE = /\bE(\d+)(?:(?:\s*[-–—~]\s*E|[-–~])(\d+))?\b/g;
const MAX_RANGE_IDS = 50;

type Token = ReturnType<typeof parser.parse>[number];

export interface Section {
  title: string;
  /** From its heading to the next heading of the same or a higher level. */
  source: string;
  isEmpty: boolean;
}

function inlineText(token: Token, withCode: boolean): string {
  const pieces = (token.children ?? []).map((child) => {
    if (child.type === "text" || (withCode && child.type === "code_inline")) return child.content;
    return child.type.endsWith("break") ? " " : "";
  });
  return pieces.join("");
}

function textOf(tokens: Token[], withCode: boolean): string {
  const blocks = tokens.map((token) => {
    if (token.type === "inline") return inlineText(token, withCode);
    return withCode && ["fence", "code_block"].includes(token.type) ? token.content : "";
  });
  return blocks.join("\n");
}

/** What a reader sees: no markup, and nothing hidden in HTML. */
export function visibleText(markdown: string): string {
  return textOf(parser.parse(markdown, {}), true);
}

export function sectionsOf(markdown: string): Section[] {
  const tokens = parser.parse(markdown, {});
  const lines = markdown.split("\n");
  const headings = tokens
    .map((token, index) => ({ token, index }))
    .filter(({ token }) => token.type === "heading_open");

  return headings.map(({ token, index }) => {
    const next = headings.find((later) => later.index > index && later.token.tag <= token.tag);
    // A heading is three tokens: open, inline and close.
    const title = textOf(tokens.slice(index, index + 3), true).trim();
    const body = textOf(tokens.slice(index + 3, next?.index), true);
    const source = lines.slice(token.map?.[0], next?.token.map?.[0]).join("\n");
    return { title, source, isEmpty: body.trim() === "" };
  });
}

/** Equal for "## 2. Key risks:" and "key risks". */
export function titleKey(title: string): string {
  const unnumbered = title
    .normalize("NFKC")
    .replace(/^[#\s]+/, "")
    .replace(/^(\d+(\.\d+)*[.)、]|\d+(\.\d+)+\s|[一二三四五六七八九十]+、)/, "");
  return unnumbered.toLowerCase().replace(/[^\p{L}\p{N}\p{M}]+/gu, "");
}

export function findSection(sections: Section[], title: string): Section | undefined {
  const matches = sections.filter((section) => titleKey(section.title) === titleKey(title));
  return matches.find((section) => !section.isEmpty) ?? matches[0];
}

/** The evidence ids cited outside code: [E1], [E1, E2], [E1-E3], [E1, p. 4], [^E1] or [E1](url). */
export function citationsIn(markdown: string): string[] {
  const tokens = parser.parse(markdown, {});
  for (const child of tokens.flatMap((token) => token.children ?? [])) {
    const bracket = LINK_BRACKETS[child.type];
    if (bracket) Object.assign(child, { type: "text", content: bracket });
  }
  const citations = textOf(tokens, false).normalize("NFKC").match(CITATION) ?? [];
  return [...new Set(citations.flatMap(idsIn))];
}

function idsIn(citation: string): string[] {
  return [...citation.matchAll(ID_OR_RANGE)].flatMap(([, first, last = first]) => {
    const length = Math.min(Number(last) - Number(first) - 1, MAX_RANGE_IDS);
    const between = Array.from({ length }, (_, index) => Number(first) + index + 1);
    return [first, ...between, last].map((number) => `E${number}`);
  });
}
