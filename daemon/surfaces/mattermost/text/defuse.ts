import { type Fence, structureOf } from "./structure";

/** A zero-width space: it ends a word for the server, and readers do not see it. */
const GAP = "\u200b";

/** The server decodes character references before it looks for mentions. */
const AT = /(?:@|&commat;|&#0*64;|&#x0*40;)/.source;
const EVERYONE_NAME = /(?:channel|all|here)(?![a-z0-9])|[a-z]*&#?\w+;/.source;
const EVERYONE = new RegExp(`${AT}(?=${EVERYONE_NAME})`, "gi");

const URL_START = /\\?(?:[a-z][a-z0-9+]{0,30}:\/\/|(?<![a-z0-9])www\d{0,3}\.(?=\S))/.source;
/** It takes in brackets that pair up, and leaves out the punctuation at its end. */
const URL_REST =
  /(?:[^\s<>`()]|\([^\s<>`()]*\))*?(?=[.,;:!?*_~'"\]]{0,20}(?:[\s<>`)]|\((?![^\s<>`()]*\))|$))/
    .source;
const NAME_START = /[\w&\\]|[^ -~\s\u200b]/.source;

const ACTIVE_IN_PROSE = new RegExp(
  [
    // These two stay as they are.
    /(?<ticks>`+)(?!`).*?(?<!`)\k<ticks>(?!`)/.source,
    /\\[\\`]/.source,
    "(?<strayTicks>`+)",
    `(?<url>${URL_START}${URL_REST})`,
    /(?<link>\](?=\())/.source,
    `(?<mention>(?<![a-z0-9])${AT}(?=${NAME_START}))`,
    // The start of an image, a link's definition, or a URL with an unusual scheme.
    /(?<opening>!(?=\[)|\](?=:)|:(?=\/\/))/.source,
  ].join("|"),
  "gi",
);

/**
 * Makes Markdown inert: it mentions nobody, and holds no link or image for the server to fetch.
 * URLs become code spans, so that they can still be copied. Give it exactly what will be posted,
 * since a cut can turn code into prose.
 */
export function defuse(text: string): string {
  const lines = text.split("\n");
  const kinds = lines.map((): "prose" | "code" | "likely code" => "prose");
  let inDoubt = false;
  for (const fence of structureOf(text).fences) {
    inDoubt ||= !isBeyondDoubt(fence, lines);
    kinds.fill(inDoubt ? "likely code" : "code", fence.start, fence.end);
  }
  const defused = lines.map((line, index) => {
    if (kinds[index] === "code") return line;
    // A ping of the whole channel is too costly to rest on two parsers agreeing.
    const calm = line.replace(EVERYONE, `$&${GAP}`);
    return kinds[index] === "prose" ? defuseProse(calm) : calm;
  });
  return defused.join("\n");
}

/** Whether every parser starts and ends it on the same lines, given that they agreed so far. */
function isBeyondDoubt({ start, marker, info, code }: Fence, lines: string[]): boolean {
  const looksIndented = (line: string) => /^ {1,3}(```|~~~)/.test(line);
  return (
    lines[start] === marker + info &&
    !/[`~]/.test(info) &&
    !code.split("\n").some((line) => line.trimStart().startsWith(marker)) &&
    !lines.slice(0, start).some(looksIndented)
  );
}

/** Line by line, so that no code span depends on where a parser ends a paragraph. */
function defuseProse(line: string): string {
  let defused = "";
  let end = 0;
  const append = (piece: string) => {
    // Backticks that touch would count as one longer run.
    defused += defused.endsWith("`") && piece.startsWith("`") ? GAP + piece : piece;
  };
  for (const match of line.matchAll(ACTIVE_IN_PROSE)) {
    append(line.slice(end, match.index));
    append(inertForm(match[0], match.groups ?? {}));
    end = match.index + match[0].length;
  }
  return defused + line.slice(end);
}

function inertForm(text: string, kind: Record<string, string | undefined>): string {
  if (kind.strayTicks) return text.replaceAll("`", "\\`");
  if (kind.url) return `\`${text}\``;
  if (kind.link) return `${text} `;
  return (kind.mention ?? kind.opening) ? text + GAP : text;
}
