import { beforeEach, expect, test } from "vitest";
import { type Experiment, findStanding } from "../../../daemon/repository/testing/standing";
import { type FileMap, TestRepository } from "../../support/git-repository";
import { emptyHome, inspect } from "../git/fixture";

beforeEach(emptyHome);

interface Case {
  /** What the tests load, on the base and with the change. */
  loads: string[];
  /** What only a linter or a type checker reads. */
  lints?: string[];
  /** The tests fail if this file is undone. */
  tells?: string;
  content?: string;
  onBase?: Experiment["onBase"];
  bounds?: Parameters<typeof findStanding>[1];
}

/** The standing of a change to `paths`, of which those that start with "-" are deleted. */
async function standingOf(paths: string[], { loads, lints = [], tells, ...rest }: Case) {
  const files = (content: (path: string) => string | null): FileMap =>
    Object.fromEntries(paths.map((path) => [path.replace(/^-/, ""), content(path)]));
  const repo = new TestRepository(files(() => "old"));
  const base = repo.git("rev-parse", "HEAD");
  repo.commit(files((path) => (path.startsWith("-") ? null : (rest.content ?? "new"))));
  const { store, base: commit } = await inspect(repo.root);

  const probes: string[] = [];
  const fails: Experiment["fails"] = async ({ of, edits, name, keepsLinters }) => {
    probes.push(name);
    if (name === "the change undone") return edits.some(({ path }) => path === tells);
    if (edits.some((edit) => "content" in edit && edit.content.includes("//go:build")))
      return false;
    const read = keepsLinters ? [...loads, ...lints] : loads;
    const isThere = (path: string) => of === base || !paths.includes(`-${path}`);
    return edits.some(({ path }) => read.includes(path) && isThere(path));
  };
  const { onBase = "passed", bounds } = rest;
  const experiment = { repository: store.repository, base, commit, onBase, fails };
  return { ...(await findStanding(experiment, bounds)), probes };
}

test("code beside the source has to be seen too, wherever it is and in any language", async () => {
  const beside = [".ci/release.sh", "docs/conf.py", "examples/a.js", "lib/x.pas", "next.config.js"];
  const standing = await standingOf(["a.js", "vite.config.ts", ...beside], {
    loads: ["a.js", "vite.config.ts"],
    lints: beside,
    tells: "a.js",
  });
  expect(standing).toMatchObject({ kind: "unseen", unseen: beside, unprobed: [] });
});

test("prose, assets, data and fixtures cost no run and no question", async () => {
  const others = ["LICENSE-MIT", "docs/a.md", "logo.svg", "ci.yml", ".gitignore", "test/in.json"];
  const standing = await standingOf(["a.js", ...others], { loads: ["a.js"], tells: "a.js" });
  expect(standing).toMatchObject({
    kind: "proved",
    probes: ["the change undone", "garbage in a.js"],
  });
});

test.each([
  ["too many files", { leastFiles: 1, mostFiles: 2, withinMs: Infinity }],
  ["too little time", { leastFiles: 2, mostFiles: 60, withinMs: 0 }],
])("source that is not tried is unseen, with %s", async (_why, bounds) => {
  const loads = ["a.js", "a.test.js", "b.js", "c.js", "c.test.js"];
  const standing = await standingOf(loads, { loads, tells: "a.js", bounds });
  expect(standing).toMatchObject({ kind: "unseen", unseen: [], unprobed: ["c.js"] });
  expect(standing.probes).toHaveLength(3);
});

test.each([
  ["passed", { unseen: ["unused.js"], unprobed: [] }],
  ["failed", { unseen: [], unprobed: ["unused.js", "used.js"] }],
] as const)("a deletion is seen if the base loaded the file (it %s)", async (onBase, expected) => {
  const paths = ["a.js", "-unused.js", "-used.js"];
  const standing = await standingOf(paths, { loads: ["a.js", "used.js"], onBase });
  expect(standing).toMatchObject({ kind: "unseen", ...expected });
});

test("a test of the prose does not vouch for the one source file beside it", async () => {
  const standing = await standingOf(["README.md", "a.js"], { loads: [], tells: "README.md" });
  expect(standing).toMatchObject({ kind: "unseen", unseen: ["a.js"] });
});

test("a type checker sees declarations", async () => {
  const standing = await standingOf(["a.d.ts", "a.js"], { loads: ["a.js"], lints: ["a.d.ts"] });
  expect(standing.kind).toBe("loaded");
});

test("a Go file for another platform is not compiled just because it is garbage", async () => {
  const content = "// Copyright\n\n//go:build plan9\n\npackage a\n";
  expect((await standingOf(["a.go"], { loads: ["a.go"], content })).unseen).toEqual(["a.go"]);
});
