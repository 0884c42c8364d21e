import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { Answers } from "../../../extension/composer/answers";
import { matchFiles, mentionAt } from "../../../extension/composer/box/mentions";
import { Drafts } from "../../../extension/composer/drafts";
import { repositoriesOf } from "../../../extension/composer/repositories";
import { writeFiles } from "../../support/git-repository";
import { scratchFolder } from "../../support/scratch";

it("keeps a draft and its pasted files until they are sent, and nothing after", () => {
  const dir = scratchFolder();
  const draft = new Drafts(dir).of("question");
  draft.change({ text: "Why?\r\n\t| a |" });
  draft.attachCopy("../../image.png", "pixels");
  const excerpt = { place: "a.js, line 1", language: "javascript", text: "old" };
  draft.attachExcerpts([excerpt]);
  draft.attachExcerpts([{ ...excerpt, text: "new" }]);

  const reloaded = new Drafts(dir).of("question");
  expect(reloaded.unsent).toEqual(draft.unsent);
  const [copy, ...others] = reloaded.unsent.attachments as any[];
  expect(copy.path.startsWith(join(dir, "copies"))).toBe(true);
  expect(readFileSync(copy.path, "utf8")).toBe("pixels");
  expect(others.map((each) => each.excerpt.text)).toEqual(["new"]);
  expect(new Drafts(dir).of("routine").isEmpty).toBe(true);

  reloaded.detach(reloaded.unsent.attachments);
  reloaded.change({ text: "" });
  expect(readdirSync(dir, { recursive: true })).toEqual(["copies"]);
});

it("starts from what is stored elsewhere only while the user has changed nothing", () => {
  const dir = scratchFolder();
  const draft = new Drafts(dir).of("editRoutine/news");
  const startFrom = (text: string) => draft.startFrom({ text, values: {}, attachments: [] });
  startFrom("first");
  startFrom("second");
  const reloaded = new Drafts(dir).of("editRoutine/news");
  expect([reloaded.unsent.text, reloaded.hasChanges]).toEqual(["second", false]);
  draft.change({ text: `${draft.unsent.text}!` });
  startFrom("third");
  expect(draft.unsent.text).toBe("second!");
});

it.each([
  ["See @src/ca", { start: 4, query: "src/ca" }],
  ["@", { start: 0, query: "" }],
  ["me@example.test", undefined],
  ["@done ", undefined],
])("finds the mention at the end of %j", (text, mention) => {
  expect(mentionAt(`${text} more`, text.length)).toEqual(mention);
});

it("offers a file's name before its folder's", () => {
  const files = ["cart/a.js", "src/my-cart.js", "src/deep/Cart.js", "b.js"];
  const matches = matchFiles(
    files.map((path) => ({ path, uri: path })),
    "cart",
  );
  expect(matches.map(({ path }) => path)).toEqual(files.slice(0, 3).toReversed());
});

it("finds the repository around a folder, and tells two of one name apart", () => {
  const dir = scratchFolder();
  const files = ["a/shop/.git", "a/shop/packages/cart/package.json", "b/shop/.git"];
  writeFiles(dir, Object.fromEntries(files.map((path) => [path, ""])));
  expect(repositoriesOf([join(dir, "a/shop/packages/cart"), join(dir, "b")])).toMatchObject([
    { name: join(dir, "a/shop"), opened: "packages/cart", projects: ["packages/cart"] },
    { name: join(dir, "b/shop"), isGit: true },
    { name: "b", isGit: false },
  ]);
});

it("asks only the latest of the questions that came while the daemon answered", async () => {
  const asked: unknown[] = [];
  const call: any = async (_method: unknown, params: unknown) => asked.push(params);
  const answers = new Answers({ call }, () => undefined);
  const method: any = {};
  for (const base of ["m", "ma", "main"]) expect(answers.ask(method, base).isStale).toBe(true);
  await answers.settled();
  expect(answers.ask(method, "main")).toEqual({ result: 2, isStale: false });
  expect(asked).toEqual(["m", "main"]);
});
