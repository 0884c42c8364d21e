import { chmodSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { filesNow } from "../../../daemon/repository/snapshots/files-now";
import { workingFiles } from "../../../daemon/repository/snapshots/own-change";
import { CommitStore } from "../../../daemon/repository/snapshots/store";
import { TestRepository, writeFiles } from "../../support/git-repository";
import { scratchFolder } from "../../support/scratch";
import { emptyHome } from "../git/fixture";

beforeEach(emptyHome);
afterEach(() => void vi.useRealTimers());

async function untidyCheckout() {
  const repo = new TestRepository({ "a.txt": "a", "b.txt": "b" });
  writeFiles(repo.root, { "a.txt": "1", "new.txt": "new" });
  const stateDir = scratchFolder();
  const open = () => CommitStore.open(stateDir, repo.root);
  return { repo, open, store: await open() };
}

/** Every file then seems to have lain still for a while. */
const letFilesSettle = () => vi.setSystemTime(Date.now() + 3_600_000);

test("files that have lain still are captured once, and young ones every time", async () => {
  const { store } = await untidyCheckout();
  const captures = vi.spyOn(store, "attributesAt");
  vi.setSystemTime(statSync(join(store.user.root, "a.txt")).ctimeMs);
  const commit = await filesNow(store);
  await filesNow(store);
  expect(captures).toHaveBeenCalledTimes(2);

  letFilesSettle();
  expect([await filesNow(store), await filesNow(store)]).toEqual([commit, commit]);
  expect(captures).toHaveBeenCalledTimes(3);
});

test.each<[string, (repo: TestRepository) => unknown]>([
  [
    "an edit that keeps the size and the date",
    ({ root }) => {
      const { atime, mtime } = statSync(join(root, "a.txt"));
      writeFiles(root, { "a.txt": "2" });
      utimesSync(join(root, "a.txt"), atime, mtime);
    },
  ],
  ["an edit of a clean file", ({ root }) => writeFiles(root, { "b.txt": "bb" })],
  ["a deletion", ({ root }) => rmSync(join(root, "a.txt"))],
  ["a new mode", ({ root }) => chmodSync(join(root, "new.txt"), 0o755)],
  ["a commit", (repo) => repo.git("commit", "--allow-empty", "-m", "More")],
  ["a new filter", ({ root }) => writeFiles(root, { ".git/info/attributes": "a.txt filter=x" })],
])("%s is seen after a capture was kept", async (_, change) => {
  const { repo, store } = await untidyCheckout();
  letFilesSettle();
  const before = await filesNow(store);
  change(repo);
  const after = await filesNow(store);
  expect(after).not.toBe(before);
  expect(after).toBe((await workingFiles(store)).commit);
});

test("a store that was deleted is given the files again", async () => {
  const { store, open } = await untidyCheckout();
  letFilesSettle();
  await filesNow(store);
  rmSync(store.repository.dir, { recursive: true });
  const anew = await open();
  expect(await anew.git.text(["show", `${await filesNow(anew)}:new.txt`])).toBe("new");
});
