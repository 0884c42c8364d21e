import { SHORT_CHARS } from "../../../host/threads";
import { onLongTexts } from "../long-text";
import { withoutSpaces } from "../text";
import { createParser } from "./parser";
import { PROSE, renderedTexts, SHOWN } from "./rendering";

const asViewersDo = createParser();
// Without the reference rule, "[E1]" stays text even when a "[E1]: url" line defines it.
const parser = createParser().disable("reference");

/** Letters and digits, signs such as + and $, a # or * that ends a name, and the point in 3.1. */
const MEANINGFUL_IN_TITLE = /[\p{L}\p{N}\p{M}\p{Sc}+<=>%]|(?<=\p{L})[#*]|(?<=\d)\.(?=\d)/gu;
const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;
const CITATION = /[[【]\s*\^?E\d+\b[^\]】\n]{0,500}[\]】]/g;
const ID_OR_RANGE = /\bE(\d+)(?:(?:\s*[-–—~]\s*E|[-–~])(\d+))?\b/g;
const MAX_RANGE_IDS = 50;
/** Brackets within brackets take a hundred times as long to parse as other text. */
const FEW_BRACKETS = 200;

function onMarkdown<Result>(name: string, read: (markdown: string) => Result) {
  const isQuick = (text: string) =>
    text.length <= SHORT_CHARS && text.split("[").length <= FEW_BRACKETS;
  return onLongTexts(name, read, isQuick);
}

export interface Section {
  title: string;
  /** Its `titleKey`. */
  key: string;
  /** From its heading to the next heading of the same or a higher level. */
  source: string;
  isEmpty: boolean;
}

/** What a reader sees: no markup, and nothing that HTML or a link's definition hides. */
export const visibleText = onMarkdown("visibleText", (markdown: string) =>
  renderedTexts(asViewersDo.parse(markdown, {}), SHOWN).join("").trim(),
);

/** The same, for finding words in it. */
export const visibleWithoutSpaces = onMarkdown("visibleWithoutSpaces", (markdown) =>
  withoutSpaces(visibleText(markdown)),
);

export const sectionsOf = onMarkdown("sectionsOf", (markdown: string): readonly Section[] => {
  const tokens = parser.parse(markdown, {});
  const texts = renderedTexts(tokens, SHOWN);
  const textBetween = (start: number, end?: number) => texts.slice(start, end).join("").trim();
  const lines = markdown.split("\n");
  const headings = tokens
    .map((token, index) => ({ token, index }))
    .filter(({ token }) => token.type === "heading_open");

  return headings.map(({ token, index }, place) => {
    let later = place + 1;
    while ((headings[later]?.token.tag ?? "") > token.tag) later += 1;
    const next = headings[later];
    // A heading is three tokens: open, inline and close.
    const title = textBetween(index, index + 3).replaceAll("\n", " ");
    const source = lines.slice(token.map?.[0], next?.token.map?.[0]).join("\n");
    const isEmpty = textBetween(index + 3, next?.index) === "";
    return { title, key: titleKey(title), source, isEmpty };
  });
});

/** Equal for "## 2. Key risks:" and "key risks", but not for "C", "C++" and "C#". */
export function titleKey(title: string): string {
  const plain = title
    .normalize("NFKC")
    .replace(/^[#\s]+/, "")
    .replace(/\*+([^*\s][^*]*)\*+/g, "$1")
    .replace(/^(\d+(\.\d+)*[.)、](?!\d)|\d+(\.\d+)+\s|[一二三四五六七八九十]+、)/, "");
  return (plain.toLowerCase().replace(INVISIBLE, "").match(MEANINGFUL_IN_TITLE) ?? []).join("");
}

export function findSection(sections: readonly Section[], title: string): Section | undefined {
  const wanted = titleKey(title);
  const matches = sections.filter(({ key }) => key === wanted);
  return matches.find((section) => !section.isEmpty) ?? matches[0];
}

/**
 * The evidence ids cited outside code, in folded or hidden HTML too: [E1], [E1, E2], [E1-E3],
 * [E1, p. 4], [^E1] or [E1](url).
 */
export const citationsIn = onMarkdown("citationsIn", (markdown: string): readonly string[] => {
  const prose = renderedTexts(parser.parse(markdown, {}), PROSE).join("");
  const citations = prose.normalize("NFKC").replace(INVISIBLE, "").match(CITATION) ?? [];
  return [...new Set(citations.flatMap(idsIn))];
});

function idsIn(citation: string): string[] {
  return [...citation.matchAll(ID_OR_RANGE)].flatMap(([, first, last = first]) => {
    const length = Math.min(Number(last) - Number(first) - 1, MAX_RANGE_IDS);
    const between = Array.from({ length }, (_, index) => Number(first) + index + 1);
    return [first, ...between, last].map((number) => `E${number}`);
  });
}
