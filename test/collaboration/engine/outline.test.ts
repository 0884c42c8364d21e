import { expect, test } from "vitest";
import {
  citationsIn,
  findSection,
  sectionsOf,
  visibleText,
} from "../../../daemon/collaboration/engine/draft/outline";

const fills = (markdown: string, title: string) =>
  findSection(sectionsOf(markdown), title)?.isEmpty === false;

test.each([
  ["C", "C++", "C#"],
  ["A", "A*"],
  ["Python 3.11", "Python 31.1"],
  ["Load < 5", "Load > 5", "Load 5%"],
  ["Cost in $", "Cost in €"],
])("a heading %s stands for no other", (...titles) => {
  for (const written of titles) {
    expect(titles.filter((title) => fills(`## ${written}\nText.`, title))).toEqual([written]);
  }
});

test.each([
  ["2. **C++**:", "c++"],
  ["⚠️ Key risks", "**Key-risks**"],
  ["1.2 `C#`", "## C# ##"],
])("the heading %s stands for %s", (written, title) => {
  expect(fills(`## ${written}\nText.`, title)).toBe(true);
});

test("a hidden heading is missing, and a section of hidden text is empty", () => {
  expect(fills("<div hidden>\n\n## Risks\nSome.\n\n</div>", "Risks")).toBe(false);
  expect(fills("## Risks\n<span hidden>Some.</span>", "Risks")).toBe(false);
  expect(fills("## Risks\n<table><tr><td>Some.</td></tr></table>", "Risks")).toBe(true);
});

test.each([
  "<details><summary>More</summary>Wet [E2].</details>",
  "<details>\n\nWet [E2].\n\n</details>",
  "<table><tr><td>Wet &#91;E2&#93;</td></tr></table>",
  '<p>Wet <a href="https://example.test">E2</a></p>',
  "Wet <span hidden>[E2]</span>",
  "Wet [E\u200b2]",
])("the citation in %j is found", (markdown) => {
  expect(citationsIn(markdown)).toEqual(["E2"]);
});

test.each([
  "Blue. <span hidden>Unmeasured.</span>",
  'Blue. <span style="display: none">**Unmeasured.**</span>',
  "<div hidden>\n\nUnmeasured.\n\n</div>",
  "<details><summary>More</summary>\n\nUnmeasured.\n\n</details>",
  "Blue. <template>Unmeasured.</template>",
  "Blue. ~~Unmeasured.~~",
  "[//]: # (Unmeasured.)",
  "![Unmeasured.](sky.png)",
])("a reader does not see the caveat in %j", (markdown) => {
  expect(visibleText(markdown)).not.toContain("Unmeasured.");
});

test.each([
  "<span hidden>Blue.</span> <b>Unmeasured.</b>",
  "<details open>\n\nUnmeasured.\n\n</details>",
  "<details><summary>Unmeasured.</summary>Why.</details>",
  "A Vec<String> is used. Unmeasured.",
  "| Note |\n| ---: |\n| Unmeasured. |",
  "```text\nUnmeasured.\n```",
])("a reader sees the caveat in %j", (markdown) => {
  expect(visibleText(markdown)).toContain("Unmeasured.");
});
