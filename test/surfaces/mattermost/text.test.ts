import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { describe, expect, test } from "vitest";
import { defuse } from "../../../daemon/surfaces/mattermost/text/defuse";
import { code, codeBlock } from "../../../daemon/surfaces/mattermost/text/format";
import { renderPosts, splitMarkdown } from "../../../daemon/surfaces/mattermost/text/split";
import { activeContent } from "../../support/mattermost/markdown";

const SEEDED = { seed: 5, numRuns: Number(process.env.AGENT_BRIDGE_PROPERTY_RUNS ?? 500) };
const INERT = { mentions: [], urls: [] };
const markdown = new MarkdownIt();

const joined = (part: fc.Arbitrary<string>, separator: string, maxLength: number) =>
  fc.array(part, { minLength: 1, maxLength, size: "max" }).map((parts) => parts.join(separator));

const word = fc.constantFrom("a", "word", "größe", "😀😀", "x".repeat(150), "😀".repeat(90));
const line = joined(word, " ", 8);
const fence = fc
  .tuple(fc.constantFrom("```", "````", "~~~"), fc.constantFrom("", "js"), joined(line, "\n", 12))
  .map(([marker, info, body]) => `${marker}${info}\n${body}\n${marker}`);
const block = fc.oneof(
  joined(line, "\n", 5),
  line.map((text) => `## ${text}`),
  joined(
    line.map((text) => `- ${text}`),
    "\n",
    8,
  ),
  fence,
  fence.map((text) => `1. a\n${text.replace(/^/gm, "   ")}`),
  fence.map((text) => text.replace(/^/gm, "> ")),
);
const document = joined(block, "\n\n", 6);

const hostile = joined(
  fc.constantFrom(
    ...[
      "@channel",
      "@ALL",
      "@here.",
      "@bob",
      "\\@all",
      "&#64;here",
      "&commat;all",
      "@&#97;ll",
      "@",
    ],
    ...[
      "https://x.test/a",
      "http:",
      "//x.test",
      "www.x.test",
      "![a]",
      "[a]",
      "(",
      ")",
      "]",
      "[",
      "!",
    ],
    ...[
      "`",
      "``",
      "```",
      "~~~",
      "\\",
      "\n",
      "\n\n",
      " ",
      "    ",
      "> ",
      "- ",
      "# ",
      ":",
      ".",
      "_",
      "x",
    ],
    ...["<", ">", "&#x40;", "channel", "\t", "*", "1. ", '"'],
  ),
  "",
  60,
);

const fencesIn = (text: string) => markdown.parse(text, {}).filter(({ type }) => type === "fence");
const lettersOf = (text: string) => text.replace(/js|[\s`~>]/g, "");

describe("splitting", () => {
  test("every part fits, no text is lost or reordered, and code stays in closed blocks", () => {
    const codeIn = (text: string) =>
      lettersOf(fencesIn(text).reduce((all, { content }) => all + content, ""));
    const property = fc.property(document, fc.integer({ min: 120, max: 900 }), (text, limit) => {
      const parts = splitMarkdown(text, limit);
      for (const part of parts) {
        expect(part.length).toBeLessThanOrEqual(limit);
        expect(part.isWellFormed()).toBe(true);
        expect(fencesIn(`${part}\n\nEND`).some(({ content }) => content.includes("END"))).toBe(
          false,
        );
      }
      expect(lettersOf(parts.join(""))).toBe(lettersOf(text));
      expect(parts.map(codeIn).join("")).toBe(codeIn(text));
    });
    fc.assert(property, SEEDED);
  });

  test("a table repeats its head", () => {
    const head = "| n | square |\n| - | -----: |\n";
    const rows = Array.from({ length: 40 }, (_, n) => `| ${n} | ${n * n} |`);
    const parts = splitMarkdown(head + rows.join("\n"), 200);
    expect(parts.length).toBeGreaterThan(2);
    expect(parts.every((part) => part.startsWith(head))).toBe(true);
    expect(parts.flatMap((part) => part.slice(head.length).trim().split("\n"))).toEqual(rows);
  });

  test("a block that fits is not cut", () => {
    const blocks = ["one two three four five", "```\nfirst\n\nsecond\n```", "the very end of it"];
    expect(splitMarkdown(blocks.join("\n\n"), 30).map((part) => part.trim())).toEqual(blocks);
  });
});

describe("defusing", () => {
  test("the stand-in does find mentions and links", () => {
    expect(
      activeContent("x.\\@All &#64;here ![a](//b) https://c.test `@no` [d](https://e)"),
    ).toEqual({
      mentions: ["all", "here"],
      urls: ["//b", "s://c.test"],
    });
  });

  test("no part of any text mentions anyone or has a URL to fetch, wherever it is cut", () => {
    const property = fc.property(hostile, fc.integer({ min: 60, max: 400 }), (text, limit) => {
      for (const part of renderPosts(text, limit)) {
        expect(activeContent(part)).toEqual(INERT);
        expect(part.length).toBeLessThanOrEqual(limit);
      }
    });
    fc.assert(property, SEEDED);
  });

  test("text with nothing active in it is left as it is", () => {
    fc.assert(
      fc.property(document, (text) => defuse(text) === text),
      SEEDED,
    );
  });

  test("code and code blocks hold any text as code", () => {
    const property = fc.property(hostile, (text) => {
      expect(activeContent(`${code(`x${text}`)}\n\n${codeBlock(text)}`)).toEqual(INERT);
      expect(defuse(codeBlock(text))).toBe(codeBlock(text));
    });
    fc.assert(property, SEEDED);
  });

  test.each([
    ["See https://x.test/a?b=1.", "See `https://x.test/a?b=1`."],
    ["[the docs](https://x.test/a)", "[the docs] (`https://x.test/a`)"],
    ["https://x.test/wiki/Pi_(letter)", "`https://x.test/wiki/Pi_(letter)`"],
    ["Hi @channel", "Hi @\u200bchannel"],
    ["ada@example.test, awww.", "ada@example.test, awww."],
    ["Run `npm i @types/node`", "Run `npm i @types/node`"],
    [
      "```ruby\n@channel = get('https://x.test')\n```",
      "```ruby\n@channel = get('https://x.test')\n```",
    ],
    // The server ends this block a line before CommonMark does.
    ["```\n``` ```\n@all\n```", "```\n``` ```\n@\u200ball\n```"],
  ])("%j becomes %j", (text, expected) => expect(defuse(text)).toBe(expected));

  test("a command shows the characters that would hide part of it", () => {
    expect(codeBlock("ls\u202e\r; rm x")).toBe("```\nls\\u{202e}\\u{d}; rm x\n```");
  });
});
