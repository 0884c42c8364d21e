import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { PROJECT_ROOT } from "../support/daemon";
import { writeFiles } from "../support/git-repository";
import { scratchFolder } from "../support/scratch";
import { deadLinks, manualPages, targetsIn } from "./markdown";

const pages = manualPages(PROJECT_ROOT);

it("has no link to a missing page, picture or heading", () => {
  expect(deadLinks(PROJECT_ROOT, ["README.md", "CHANGELOG.md", ...pages])).toEqual([]);
});

it("would notice one", () => {
  const root = scratchFolder();
  writeFiles(root, { "a.md": "# A `b`, c\n[1](#a-b-c) [2](a.md#d) [3](e.md) ![4](f.png)" });
  expect(deadLinks(root, ["a.md"])).toEqual(["a.md: a.md#d", "a.md: e.md", "a.md: f.png"]);
});

it("lists every page in its index", () => {
  const listed = targetsIn(readFileSync("docs/README.md", "utf8")).map((to) => join("docs", to));
  expect(pages.filter((page) => !listed.includes(page))).toEqual([join("docs", "README.md")]);
});

it("has every page that the source names", () => {
  const named = ["daemon", "extension", "examples", ".github"].flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter((name) => /\.(tsx?|py|yml)$/.test(name))
      .flatMap((name) => readFileSync(join(folder, name), "utf8").match(/ docs\/\S+\.md/g) ?? []),
  );
  expect(named).not.toEqual([]);
  expect(named.filter((path) => !existsSync(path.trim()))).toEqual([]);
});
