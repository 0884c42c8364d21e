import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
} from "yaml";
import { messageOf } from "../host/errors";
import { BridgeError } from "../protocol/errors";
import { CURLY_QUOTE, readSettingsFile, STRAIGHT_QUOTES_ADVICE } from "./text-file";

const MAX_PROBLEMS_SHOWN = 10;

type KeyPath = PropertyKey[];

export interface Problem {
  path: KeyPath;
  message: string;
}

/** A YAML file that remembers where each value came from. */
export class YamlFile {
  private readonly lines = new LineCounter();
  readonly document: Document;

  constructor(
    private readonly path: string,
    source = readSettingsFile(path),
  ) {
    const text = expandTabIndents(plainSpacing(source));
    this.document = parseDocument(text, {
      lineCounter: this.lines,
      prettyErrors: false,
      merge: true,
      uniqueKeys: false,
      logLevel: "error",
    });
    const fence = text.search(/^```/m);
    if (fence >= 0)
      throw this.syntaxError(fence, "Remove the lines of ``` that were copied with it");
    const [error] = this.document.errors;
    if (error) {
      const advice = error.code === "MULTIPLE_DOCS" ? 'Remove this "---"' : error.message;
      throw this.syntaxError(error.pos[0], advice);
    }
    this.refuseRepeatedKeys();
    this.refuseCurlyQuotes();
  }

  value(): unknown {
    try {
      return this.document.toJS();
    } catch (error) {
      throw new BridgeError("bad_config", `${this.path}: invalid YAML: ${messageOf(error)}.`);
    }
  }

  /** A plain value as it was typed, before YAML took `1.10` for a number or `~` for nothing. */
  sourceAt(path: KeyPath): string | undefined {
    const { node } = this.locate(path);
    return isScalar(node) ? node.source : undefined;
  }

  /** One line for each problem, as `file:line: key: message`. */
  error(problems: Problem[]): BridgeError {
    const lines = problems
      .map((problem) => ({ ...problem, offset: this.locate(problem.path).offset }))
      .sort((a, b) => a.offset - b.offset)
      .slice(0, MAX_PROBLEMS_SHOWN)
      .map(({ offset, path, message }) =>
        [this.place(offset), path.map(String).join("."), message].filter(Boolean).join(": "),
      );
    const hidden = problems.length - lines.length;
    if (hidden > 0) lines.push(`And ${hidden} more.`);
    return new BridgeError("bad_config", lines.join("\n"));
  }

  /** The parser's own check does not name the key, and can point at the line before it. */
  private refuseRepeatedKeys(): void {
    visit(this.document, {
      Map: (_key, map) => {
        const seen = new Set<string>();
        for (const key of map.items.map((pair) => pair.key).filter((key) => isScalar(key))) {
          const name = key.source ?? "";
          if (seen.has(name))
            throw this.syntaxError(key.range?.[0] ?? 0, `"${name}" is there twice`);
          seen.add(name);
        }
      },
    });
  }

  private refuseCurlyQuotes(): void {
    visit(this.document, {
      Scalar: (_key, { type, source = "", range }) => {
        if (type !== "PLAIN" || !CURLY_QUOTE.test(source)) return;
        throw this.syntaxError(range?.[0] ?? 0, STRAIGHT_QUOTES_ADVICE);
      },
    });
  }

  private syntaxError(offset: number, problem: string): BridgeError {
    return new BridgeError("bad_config", `${this.place(offset)}: invalid YAML: ${problem}.`);
  }

  private place(offset: number): string {
    return `${this.path}:${Math.max(1, this.lines.linePos(offset).line)}`;
  }

  /** The node at a path, and the offset of the last key on the way that exists. */
  private locate(path: KeyPath): { node: unknown; offset: number } {
    let node: unknown = this.document.contents;
    let offset = this.document.contents?.range?.[0] ?? 0;
    for (const step of path) {
      const { key, value } = childOf(node, step);
      if (isNode(key)) offset = key.range?.[0] ?? offset;
      node = isAlias(value) ? value.resolve(this.document) : value;
    }
    return { node, offset };
  }
}

function childOf(node: unknown, step: PropertyKey): { key?: unknown; value?: unknown } {
  if (isSeq(node)) return { key: node.items[Number(step)], value: node.items[Number(step)] };
  if (!isMap(node)) return {};
  return node.items.find(({ key }) => isScalar(key) && String(key.value) === step) ?? {};
}

/** Text copied from a web page has no-break spaces, which YAML would read as part of a key. */
function plainSpacing(text: string): string {
  return text
    .replace(/\r\n?/g, "\n")
    .replace(/(^|[:,-])[ \u00A0]+/gm, (spacing) => spacing.replaceAll("\u00A0", " "));
}

/** YAML forbids tabs as indentation, yet their meaning is plain unless spaces are used too. */
function expandTabIndents(text: string): string {
  if (/^\t* +[^\s#]/m.test(text)) return text;
  return text.replace(/^\t+/gm, (tabs) => "    ".repeat(tabs.length));
}
