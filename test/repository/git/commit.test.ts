import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { Workspace } from "../../../daemon/repository/git/workspace";
import { folderState, readText, writeFiles, TestRepository } from "../../support/git-repository";
import { scratchFolder } from "../../support/scratch";
import { contribute, emptyHome, paths, keeping, start } from "./fixture";

beforeEach(emptyHome);

const LONG = "a line that is long enough to be recognised\n".repeat(5);
const IMAGE = Buffer.from([0x89, 0x50, 0, 0, 0xff, 1]);

test("a snapshot shows every kind of live change, and changes nothing itself", async () => {
  const files = { "old.txt": LONG, "gone.txt": "gone\n", "run.sh": "run\n", "edit.txt": "1\n" };
  const { workspace, initiator, peer, base, dir } = await start(files);
  const odd = ':-o "dd"\\\n*é.txt';
  writeFiles(peer.root, {
    "old.txt": null,
    "new/name.txt": LONG,
    "gone.txt": null,
    [odd]: "odd\n",
  });
  writeFiles(peer.root, { "edit.txt": "2\n", "image.png": IMAGE });
  fs.chmodSync(join(peer.root, "run.sh"), 0o755);
  const before = folderState(dir, /objects/);

  const { commit, head } = await peer.snapshot();
  expect(head).toBe(base);
  expect((await peer.snapshot()).commit).toBe(commit);
  expect(folderState(dir, /objects/)).toEqual(before);
  expect(
    await workspace.commits.changes((await initiator.snapshot()).commit, commit),
  ).toMatchObject([
    { status: "added", path: odd, before: null },
    { status: "modified", path: "edit.txt", addedLines: 1, removedLines: 1, binary: false },
    { status: "deleted", path: "gone.txt", after: null },
    { status: "added", path: "image.png", binary: true },
    { status: "renamed", path: "new/name.txt", oldPath: "old.txt" },
    { status: "modified", path: "run.sh", before: { mode: "100644" }, after: { mode: "100755" } },
  ]);
  expect(await workspace.commits.readFile(commit, "image.png")).toEqual(IMAGE);
  expect(String(await workspace.commits.readFile(commit, odd))).toBe("odd\n");
  for (const path of ["gone.txt", "new", "new/", "../x", ""]) {
    expect(await workspace.commits.readFile(commit, path)).toBeNull();
  }
  await expect(workspace.commits.readFile("f".repeat(40), "edit.txt")).rejects.toThrow();
  const diff = await workspace.commits.diff(base, commit, ["new/name.txt"]);
  expect(diff).toContain("rename from old.txt");
  expect(diff).not.toContain("edit.txt");
});

test("a NUL in source code does not hide its diff", async () => {
  const { workspace, peer, base } = await start({ "a.js": "ok();\n" });
  writeFiles(peer.root, { "a.js": "/* \0 */ steal();\n" });
  const { commit, changes } = await peer.commit("peer", "m");
  expect(changes).toMatchObject([{ path: "a.js", binary: false }]);
  expect(await workspace.commits.diff(base, commit)).toContain("steal();");
});

test("dependencies, caches and ignored files stay out, by the .gitignore as the agent leaves it", async () => {
  const repo = new TestRepository({ ".gitignore": "*.log\nlib/\n", "web/.gitignore": "dist/\n" });
  writeFiles(repo.root, { ".git/info/exclude": "mine.txt" });
  const { workspace, peer, dir } = await start(repo);
  workspace.state.update({ setUpPaths: ["deps"] });
  writeFiles(peer.root, {
    ".gitignore": "*.log\n*.tmp\n",
    ...{ "a.log": "", "b.tmp": "", "web/dist/c.js": "", "mine.txt": "", "deps/more.js": "" },
    ...{ "node_modules/m/i.js": "", "web/__pycache__/a.pyc": "", "env3/pyvenv.cfg": "" },
    "lib/real.js": "",
  });
  const restarted = (await Workspace.open(dir, keeping())).trees.peer;
  const { changes, ignored } = await restarted.commit("claude", "m");
  expect(paths(changes)).toEqual([".gitignore", "lib/real.js"]);
  expect(ignored).toEqual(expect.arrayContaining(["a.log", "deps", "web/dist", "mine.txt"]));
  expect((await restarted.commit("claude", "again")).changes).toEqual([]);
});

test("what cannot be committed is named, and nothing outside is read", async () => {
  const { workspace, peer } = await start({ "lib/a.txt": "a" });
  const outside = scratchFolder();
  writeFiles(outside, { "a.txt": "secret" });
  writeFiles(peer.root, { lib: null, "big.bin": Buffer.alloc(10 * 1024 * 1024 + 1) });
  fs.symlinkSync(outside, join(peer.root, "lib"));
  fs.symlinkSync(outside, join(peer.root, ".gitmodules"));
  fs.linkSync(join(outside, "a.txt"), join(peer.root, "hard"));
  execFileSync("mkfifo", [".gitignore", ".gitattributes"], { cwd: peer.root });

  const { commit, leftOut } = await peer.commit("peer", "m");
  expect(paths(leftOut)).toEqual([
    ".gitattributes",
    ".gitignore",
    ".gitmodules",
    "big.bin",
    "hard",
  ]);
  expect(await workspace.commits.entries(commit)).toMatchObject([{ path: "lib", mode: "120000" }]);
});

test("a worktree that holds too much for a commit still takes a merge, and can be undone", async () => {
  const { workspace, peer } = await start({ "a.txt": "1\n", "b.txt": "1\n" });
  writeFiles(peer.root, { "b.txt": null });
  for (let index = 0; index < 11; index += 1) {
    writeFiles(peer.root, { [`out/${index}.bin`]: "" });
    fs.truncateSync(join(peer.root, `out/${index}.bin`), 10_000_000);
  }
  await expect(peer.commit("peer", "Too much")).rejects.toMatchObject({ code: "too_large" });

  await contribute(workspace, "initiator", { "a.txt": "2\n" });
  await workspace.integration.bringBack("peer");
  await peer.discardChanges();
  expect(fs.readdirSync(peer.root).sort()).toEqual([".git", "a.txt", "b.txt"]);
  expect(readText(peer.root, "a.txt")).toBe("2\n");
});

test.runIf(process.platform === "linux")(
  "a name that is not UTF-8 stays, and one that holds U+FFFD is like any other",
  async () => {
    const repo = new TestRepository();
    fs.writeFileSync(
      Buffer.concat([Buffer.from(`${repo.root}/caf`), Buffer.from([0xe9])]),
      "kept\n",
    );
    repo.commit({ "odd\uFFFD": "gone\n" });
    const { peer, workspace } = await start(repo);
    expect(workspace.state.current.extras.missing).toMatchObject([
      { message: expect.stringMatching(/^caf.*not named in UTF-8/) },
    ]);
    writeFiles(peer.root, { "odd\uFFFD": null });
    const { changes } = await peer.commit("peer", "m");
    expect(changes).toMatchObject([{ status: "deleted", path: "odd\uFFFD" }]);
  },
);
