import { common, createLowlight } from "lowlight";
import type { Piece } from "./text-tree";

/** Some grammars take time that grows with the square of a text, so a larger one stays plain. */
const MAX_CHARS = 20_000;
const MAX_LINE_CHARS = 1000;

const lowlight = createLowlight(common);
type Node = ReturnType<typeof lowlight.highlight>["children"][number];

export function highlighted(code: string, language: string): Piece[] {
  if (language === "diff" || language === "patch") return diffLines(code);
  const isTooLarge =
    code.length > MAX_CHARS || code.split("\n").some((line) => line.length > MAX_LINE_CHARS);
  if (isTooLarge || !lowlight.registered(language)) return [code];
  return lowlight.highlight(language, code).children.map(pieceOf);
}

function pieceOf(node: Node): Piece {
  if (node.type !== "element") return "value" in node ? node.value : "";
  const classes = node.properties.className as string[];
  return { tag: "span", class: classes.join(" "), children: node.children.map(pieceOf) };
}

const MAX_COLOURED_LINES = 5000;
const DIFF_LINES: Partial<Record<string, string>> = { "+": "added", "-": "removed", "@": "hunk" };

/** A diff may be of any size, and is what the user is about to allow. */
function diffLines(diff: string): Piece[] {
  const lines = diff.split("\n");
  const namesFiles = (at: number) =>
    lines[at]?.startsWith("--- ") &&
    lines[at + 1]?.startsWith("+++ ") &&
    lines[at + 2]?.startsWith("@@");
  const kindOf = (line: string, at: number) =>
    namesFiles(at) || namesFiles(at - 1) ? "hunk" : DIFF_LINES[line.charAt(0)];
  const coloured = lines.slice(0, MAX_COLOURED_LINES).map((line, at) => ({
    tag: "span",
    class: `line ${kindOf(line, at) ?? ""}`.trim(),
    children: [`${line}\n`],
  }));
  return [...coloured, lines.slice(MAX_COLOURED_LINES).join("\n")];
}
