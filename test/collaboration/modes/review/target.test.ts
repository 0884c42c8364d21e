import { renameSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { findTarget } from "../../../../daemon/collaboration/modes/review/target";
import { Git } from "../../../../daemon/repository/git/git";
import { CommitStore } from "../../../../daemon/repository/snapshots/store";
import { emptyHome } from "../../../repository/git/fixture";
import { folderState, TestRepository, writeFiles } from "../../../support/git-repository";
import { scratchFolder } from "../../../support/scratch";

beforeEach(emptyHome);

/** Gives what a request covers, as "path=content" for each file. */
async function coverageIn({ root }: TestRepository) {
  const store = await CommitStore.open(scratchFolder(), root);
  return async (request: object = {}) => {
    const { base, commit } = await findTarget(store, request, { PATH: process.env.PATH });
    const changed = await store.commits.differences(base, commit);
    const blobs = await store.commits.blobs(changed.flatMap(({ after }) => after?.id ?? []));
    return changed.map(({ path, after }) => `${path}=${after && blobs.get(after.id)}`).join(" ");
  };
}

/** It is on `feature`. The trunk has moved on since both branches left it. */
function withBranches(trunk = "main") {
  const repo = new TestRepository({ a: "1" });
  repo.git("branch", "-m", trunk);
  repo.git("switch", "-qc", "other");
  const other = repo.commit({ o: "1" });
  repo.git("switch", "-qc", "feature", trunk);
  const first = repo.commit({ f: "1" });
  repo.commit({ g: "1" });
  repo.git("switch", "-q", trunk);
  repo.commit({ t: "1" });
  repo.git("switch", "-q", "feature");
  return { repo, other, first };
}

function addRemote(repo: TestRepository, ...refs: string[]): void {
  const remote = join(scratchFolder(), "remote.git");
  repo.git("init", "-q", "--bare", "--template=", remote);
  repo.git("remote", "add", "origin", remote);
  repo.git("push", "-q", "origin", ...refs);
}

test("covers what is asked for, whatever the trunk is called, and leaves the repository alone", async () => {
  const { repo } = withBranches("develop");
  writeFiles(repo.root, { a: "staged" });
  repo.git("add", "a");
  writeFiles(repo.root, { a: "saved", stray: "1" });
  const before = folderState(repo.root);
  const cover = await coverageIn(repo);

  for (const [request, covered] of [
    [{}, "a=saved f=1 g=1 stray=1"],
    [{ uncommitted: true }, "a=saved stray=1"],
    [{ uncommitted: false }, "f=1 g=1"],
    [{ base: "HEAD~" }, "g=1"],
    [{ base: "HEAD~", uncommitted: true }, "a=saved g=1 stray=1"],
    [{ staged: true }, "a=staged"],
    [{ commit: "HEAD~" }, "f=1"],
    [{ commit: "HEAD~2" }, "a=1"],
    [{ range: "other..develop" }, "t=1"],
    [{ head: "other" }, "o=1"],
  ] as const) {
    expect(await cover(request), JSON.stringify(request)).toBe(covered);
  }
  expect(folderState(repo.root)).toEqual(before);

  await expect(cover({ base: "nowhere" })).rejects.toThrow(/no branch or commit "nowhere"/);
  await expect(cover({ head: "--all" })).rejects.toThrow(/names no commit/);
  await expect(cover({ range: "other" })).rejects.toThrow(/not a range/);
  await expect(cover({ staged: true, commit: "HEAD" })).rejects.toThrow(/not both/);
  await expect(cover({ staged: true, indexFile: "gone" })).rejects.toThrow(/no index/);
  await expect(cover({ prNumber: 1 })).rejects.toThrow(/no remote/);
});

test("needs no first commit, and takes no more Git processes for 200 files than for one", async () => {
  const repo = new TestRepository();
  writeFiles(repo.root, { a: "1" });
  const cover = await coverageIn(repo);
  const calls = vi.spyOn(Git.prototype, "attempt");
  try {
    expect(await cover()).toBe("a=1");
    const forOne = calls.mock.calls.length;
    writeFiles(repo.root, Object.fromEntries(Array.from({ length: 199 }, (_, n) => [n, `${n}`])));
    calls.mockClear();
    expect((await cover()).split(" ")).toHaveLength(200);
    expect(calls.mock.calls.length).toBeLessThanOrEqual(forOne);
  } finally {
    calls.mockRestore();
  }
  repo.git("add", "a");
  renameSync(join(repo.root, ".git/index"), join(repo.root, ".git/next-index.lock"));
  expect(await cover({ staged: true, indexFile: ".git/next-index.lock" })).toBe("a=1");
});

test("covers all that a push adds to a ref, and fetches a pull request into no ref", async () => {
  const { repo, other, first } = withBranches();
  const cover = await coverageIn(repo);
  const push = (head: string, name: string, commit: string | null = null) =>
    cover({ head, pushTo: { remote: "origin", ref: `refs/heads/${name}`, commit } });
  const main = repo.git("rev-parse", "main");
  expect(await push("main", "main")).toBe("a=1 t=1");

  addRemote(repo, "main", `${first}:refs/heads/feature`, "other:refs/pull/7/head");
  expect(await push("other", "other")).toBe("o=1");
  expect(await push("feature", "feature", first)).toBe("g=1");
  expect(await push("main", "copy")).toBe("");
  // The remote has one of these commits, but its trunk does not.
  expect(await push("feature", "main", main)).toBe("f=1 g=1");
  // It takes a commit away.
  expect(await push("main~", "main", main)).toBe("t=null");
  // The remote has lost a branch that is still remembered here.
  expect(await push(first, "feature")).toBe("f=1");
  // It replaces a commit that was never fetched.
  expect(await push("other", "feature", "1".repeat(40))).toBe("o=1");

  repo.git("branch", "-D", "other");
  repo.git("reflog", "expire", "--expire=now", "--all");
  repo.git("prune");
  expect(() => repo.git("cat-file", "-e", other)).toThrow();
  const before = folderState(repo.root, /^\.git\/objects/);
  expect(await cover({ prNumber: 7 })).toBe("o=1");
  expect(folderState(repo.root, /^\.git\/objects/)).toEqual(before);
  await expect(cover({ prNumber: 8 })).rejects.toThrow(/no pull request 8/);
});
