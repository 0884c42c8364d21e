import { symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { fileNamed, fileWithin, withoutRoot } from "../../../extension/ui/pages/file-references";
import { highlighted } from "../../../extension/ui/webview/highlight";
import { splitAtFiles } from "../../../extension/ui/webview/references";
import { MAX_PARSED_CHARS, textOf, treeOf } from "../../../extension/ui/webview/text-tree";
import { afterTyping, wayOf } from "../../../extension/ui/webview/ways";
import { writeFiles } from "../../support/git-repository";
import { scratchFolder } from "../../support/scratch";

const flat = (pieces: any[]): any[] =>
  pieces.flatMap((piece) => [piece, ...flat(piece.children ?? [])]);
const parts = (text: string) => flat(treeOf(text, true));
const links = (text: string) => parts(text).flatMap(({ url, file }) => url ?? file ?? []);
const shown = (text: string) => textOf(treeOf(text, true));

describe("an agent's Markdown", () => {
  it("has headings below the page's own, lists and tables", () => {
    const text = "# T\n\n3. **a**\n\n| n |\n|--:|\n| `1` |";
    const tags = parts(text).flatMap(({ tag }) => tag ?? []);
    expect(tags.join(" ")).toBe("h4 ol li strong table thead tr th tbody tr td code");
    expect(parts(text)).toContainEqual(expect.objectContaining({ tag: "ol", start: 3 }));
    expect(parts(text)).toContainEqual(expect.objectContaining({ tag: "td", class: "right" }));
  });

  it.each([
    ["[bank](https://example.com/x)", "bank (https://example.com/x)", ["https://example.com/x"]],
    ["https://example.com", "https://example.com", ["https://example.com/"]],
    ["[https://a.test](http://b.test)", "https://a.test (http://b.test/)", ["http://b.test/"]],
    [
      "<https://аpple.test>",
      "https://аpple.test (https://xn--pple-43d.test/)",
      ["https://xn--pple-43d.test/"],
    ],
    [
      "![cat](https://example.com/c.png)",
      "Image: cat (https://example.com/c.png)",
      ["https://example.com/c.png"],
    ],
    [
      "[cart](src/my%20cart.ts#L7)",
      "cart (src/my cart.ts#L7)",
      [{ path: "src/my cart.ts", line: 7 }],
    ],
    ["[a.ts:3](a.ts:3)", "a.ts:3", [{ path: "a.ts", line: 3 }]],
    ["See `a.py:3`, main.py", "See a.py:3, main.py", [{ path: "a.py", line: 3 }]],
  ])("shows where a link leads: %s", (text, words, targets) => {
    expect(shown(text)).toBe(words);
    expect(links(text)).toEqual(targets);
  });

  it.each([
    "javascript:alert`1`",
    "JaVaScRiPt:1",
    "command:agentBridge.stopDaemon",
    "vscode://file/etc/a.txt:1",
    "file:///etc/a.txt",
    "data:text/html,a",
    "//example.com/a.png",
    "https://example.com@evil.test",
  ])("cannot be followed to %s, which it shows", (target) => {
    for (const text of [`[go](${target})`, `![go](${target})`]) {
      expect(links(text)).toEqual([]);
      expect(shown(text)).toContain(target);
    }
  });

  it.each([
    "<script>secret</script>",
    "<!-- secret -->",
    "[x]: https://example.com 'secret'",
    '[a](https://example.com "secret")',
    "```js secret\n```",
    "| a |\n|---|\n| 1 | secret |",
    `${"> ".repeat(500)}secret`,
    `${"- ".repeat(500)}secret`,
    `${"*a ".repeat(5000)}secret${"*".repeat(5000)}`,
    `${"[".repeat(20_000)}secret`,
    `${"|a".repeat(100)}\n${"|-".repeat(100)}\n${"a\n".repeat(250)}secret`,
    `${"a".repeat(MAX_PARSED_CHARS)} **secret**`,
  ])("hides no words, and stays small: case %#", (text) => {
    expect(shown(text)).toContain("secret");
    expect(parts(text).length).toBeLessThan(1000);
  });

  it("cannot spell a bidi control as an entity or in a target", () => {
    expect(shown('a&#x202e;b [c](d%E2%80%AE.ts "&#x202e;")')).not.toContain("\u202e");
  });

  it("gives only harmless elements, whatever it is", () => {
    const words =
      "< > <img src=x> [ ] ( ) ![ * _ ` ``` | - # \n \n\n javascript: https://a.test a.ts:1 &lt;";
    const texts = fc.array(fc.constantFrom(...words.split(" "), " "), {
      maxLength: 40,
      size: "max",
    });
    const harmless =
      /^(p|h[4-6]|[uo]l|li|blockquote|hr|br|em|strong|s|code|span|t(able|head|body|[rhd]))$/;
    const holds = (chosen: string[]) =>
      parts(chosen.join("")).every(
        ({ tag = "p", url = "https://" }) => harmless.test(tag) && /^https?:\/\//.test(url),
      );
    fc.assert(fc.property(texts, holds), { seed: 17, numRuns: 500 });
  });
});

it("leaves the user's text as it was written, with fenced code apart", () => {
  expect(treeOf("**a**\n\n  SELECT *\n````md\n```\n````\n| b |\n```js\n  c", false)).toMatchObject([
    { children: ["**a**\n\n  SELECT *"] },
    { code: "```", language: "md" },
    { children: ["| b |"] },
    { code: "  c", language: "js" },
  ]);
});

it("finds file:line, but no time, version or address", () => {
  const text = "(src/é.ts:12:3), bin/run:4-9. At 12:30, v1.2:3, 1/2:3, http://a.test:80/b.js:1";
  expect(splitAtFiles(text).flatMap(({ file }) => file ?? [])).toEqual([
    { path: "src/é.ts", line: 12 },
    { path: "bin/run", line: 4 },
  ]);
  expect(
    splitAtFiles(text)
      .map((part) => part.text)
      .join(""),
  ).toBe(text);
});

it.each([
  ["See app/(shop)/[id]/page.tsx:3.", "app/(shop)/[id]/page.tsx"],
  ["(pages/[[...slug]].tsx:3)", "pages/[[...slug]].tsx"],
  ["routes/$id.tsx:3", "routes/$id.tsx"],
  ["`lib/größe x/limit #1.js:3`", "lib/größe x/limit #1.js"],
  ["`node src/a.js:3`", "src/a.js"],
  ["at add(src/a.js:3)", "src/a.js"],
])("links the whole path in %s", (text, path) => {
  expect(links(text)).toEqual([{ path, line: 3 }]);
});

it("highlights code in a known language, and leaves other or huge code whole", () => {
  expect(highlighted("const a", "ts")).toMatchObject([{ class: "hljs-keyword" }, " a"]);
  expect(highlighted("-a\n+b", "diff")).toMatchObject([
    { class: "line removed" },
    { class: "line added" },
    "",
  ]);
  const [long, diff] = ["const ".repeat(500), "+a\n".repeat(6000)];
  expect(highlighted(long, "ts")).toEqual([long]);
  expect(highlighted("const a", "constructor")).toEqual(["const a"]);
  expect(textOf(highlighted(diff, "diff"))).toBe(diff);
});

it("opens a named file only inside the work's folders", async () => {
  const home = scratchFolder();
  writeFiles(home, { "shop/src/a.ts": "", "shop/..b.ts": "", "shop-2/c.ts": "", "key.pem": "" });
  const shop = join(home, "shop");
  symlinkSync(join(home, "key.pem"), join(shop, "link.pem"));

  const folders = [join(home, "gone"), shop];
  for (const path of ["src/a.ts", "..b.ts"])
    for (const named of [path, join(shop, path)])
      expect(await fileWithin(folders, named)).toBe(join(shop, path));
  for (const path of [
    "../key.pem",
    join(home, "key.pem"),
    "link.pem",
    "../shop-2/c.ts",
    "src",
    "a\0",
  ])
    await expect(fileWithin(folders, path)).rejects.toThrow("There is no file");
});

it("finds a changed file by the end of its path, unless that fits several", async () => {
  const files = ["a.ts", "src/a.ts", "src/b.ts", "src/c.ts", "lib/c.ts"].map((path) => ({ path }));
  const names = ["./a.ts", "b.ts", "c.ts", "rc/b.ts"];
  const found = await Promise.all(names.map((name) => fileNamed(files, name, [])));
  expect(found.map((file) => file?.path)).toEqual(["a.ts", "src/b.ts", undefined, undefined]);
});

it("does not take an unchanged file for a changed one of the same name", async () => {
  const shop = scratchFolder();
  writeFiles(shop, { "README.md": "", "lib/README.md": "" });
  const changed = [{ path: "lib/README.md" }];
  expect(await fileNamed(changed, "README.md", [shop])).toBeUndefined();
  expect(await fileNamed(changed, "lib/README.md", [shop])).toBe(changed[0]);
  expect(await fileNamed(changed, "README.md", [shop], "lib")).toBe(changed[0]);
});

it("reads a whole path in a worktree as a path in the repository", () => {
  const paths = ["/trees/peer/src/a.ts", "/trees/peer2/a.ts", "src/a.ts"];
  const named = paths.map((path) => withoutRoot(["/trees/peer", process.cwd()], path));
  expect(named).toEqual(["src/a.ts", "/trees/peer2/a.ts", "src/a.ts"]);
});

it("never gives a text to a question or a turn that it was not written for", () => {
  const [send, first, second] = ["send", "Q1", "Q2"].map((id): any => ({ id }));
  const followUp = afterTyping({ draft: "" }, "And", [send]);
  expect(wayOf(afterTyping(followUp, "And then", [first, send]), [first, send])).toBe(send);

  const answer = afterTyping({ draft: "" }, "Yes", [first, send]);
  expect(wayOf(answer, [first, send])).toBe(first);
  expect(wayOf(afterTyping(answer, "Yes!", [second, send]), [second, send])).toBeUndefined();
  expect(wayOf(afterTyping(answer, "", [second, send]), [second, send])).toBe(second);
});
