import fc from "fast-check";
import { expect, it } from "vitest";
import { pageOfItems, pageOfText } from "../../../daemon/surfaces/mcp/paging";

function allPages<Page extends { nextOffset: number | null }>(read: (offset: number) => Page) {
  const pages = [read(0)];
  while (pages.at(-1)!.nextOffset !== null) pages.push(read(pages.at(-1)!.nextOffset!));
  return pages;
}

it.each([0, 1, 19_999, 20_000])("cuts text between characters, %i letters before emoji", (n) => {
  const text = "a".repeat(n) + "😀".repeat(25_000);
  const parts = allPages((offset) => pageOfText(text, offset)).map(({ content }) => content);
  expect(parts.join("")).toBe(text);
  expect(parts.every((part) => part.length <= 20_000 && part.isWellFormed())).toBe(true);
});

it("gives every item once, however large", () => {
  const property = fc.property(fc.array(fc.nat(30_000), { maxLength: 12 }), (sizes) => {
    const all = sizes.map((size, index) => `${index}`.padEnd(size));
    const pages = allPages((offset) => pageOfItems(all, offset)).map(({ items }) => items);
    expect(pages.flat()).toEqual(all);
    expect(pages.every((page) => page.length === 1 || page.join("").length <= 20_000)).toBe(true);
  });
  fc.assert(property, { seed: 6, numRuns: 40 });
});

it("refuses an offset past the end", () => {
  expect(() => pageOfText("abc", 4)).toThrow("past the end (3)");
});
