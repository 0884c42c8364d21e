import { expect, it } from "vitest";
import { locate } from "../../../extension/runs/comments/locate";

const lines = (text: string) => `${text.replaceAll(" ", "\n")}\n`;

it.each([
  ["stays", 2, "b", "a b c", "a b c", 2, false],
  ["follows its quote down", 2, "b", "a b c", "x y a b c", 4, false],
  ["follows its quote to another place", 1, "a", "a b c d", "b c d a", 4, false],
  ["follows its quote into a changed line", 2, "b", "a b c", "x a b! c", 3, false],
  ["keeps to the same one of two quotes", 3, "a", "a b a", "x y z a b a", 6, false],
  ["trusts the quote over a miscounted line", 1, "c", "a b c", "a b c", 3, false],
  ["follows its line when there is no quote", 2, "", "a b c", "x a b c", 3, false],
  ["is outdated where its words were", 2, "b", "a b c", "x a y c", 3, true],
  ["does not jump to a twin of a removed line", 2, "}", "a } b c }", "a b c }", 2, true],
  ["stays inside a text that has shrunk", 3, "c", "a b c", "a", 1, true],
])("a remark %s", (_, line, quote, original, current, expected, outdated) => {
  const found = locate({ line, quote }, lines(original), lines(current));
  expect(found).toEqual({ line: expected, lastLine: expected, outdated });
});

it("spans a quote of several lines, whatever the line endings", () => {
  const found = locate({ line: 1, quote: "a\nb" }, "a\nb\n", "x\r\na\r\nb\r\n");
  expect(found).toEqual({ line: 2, lastLine: 3, outdated: false });
});

it.each([
  ["its second line is changed", "a b c", "a y c"],
  ["a line is put into it", "a b c", "a x b c"],
  ["its second line is changed, and a twin remains", "a b c a b", "a y c a b"],
])("is outdated when %s", (_, original, current) => {
  expect(locate({ line: 1, quote: "a\nb" }, lines(original), lines(current)).outdated).toBe(true);
});

it("follows every line of a quote that was copied without its indentation", () => {
  const remark = { line: 1, quote: "a\nb" };
  expect(locate(remark, " a\n b\n", "x\n a\n b\n")).toMatchObject({ line: 2, outdated: false });
  expect(locate(remark, " a\n b\n", " a\n y\n").outdated).toBe(true);
});
