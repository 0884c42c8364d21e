import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { Files } from "../../../daemon/repository/files/files";
import { withParent } from "../../../daemon/repository/files/folder";
import { BridgeError } from "../../../daemon/protocol/errors";
import { folderState, writeFiles } from "../../support/git-repository";
import { scratchFolder } from "../../support/scratch";

function trappedTree() {
  const dir = scratchFolder();
  const root = join(dir, "tree");
  const outside = join(dir, "tree-outside");
  writeFiles(outside, { file: "SECRET", "SECRET-name": "" });
  writeFiles(root, { file: "x", "dir/file": "x", ".git/file": "SECRET" });
  const links = { out: outside, link: join(outside, "file"), dangling: join(outside, "new") };
  for (const [name, target] of Object.entries({ ...links, up: "..", git: ".git" })) {
    fs.symlinkSync(target, join(root, name));
  }
  fs.linkSync(join(outside, "file"), join(root, "hard"));
  execFileSync("mkfifo", [join(root, "fifo")]);
  const guarded = () => [fs.readdirSync(dir), folderState(outside), folderState(`${root}/.git`)];
  return { root, outside, guarded, files: new Files(root) };
}

const OPERATIONS: Record<string, (files: Files, path: string, other: string) => unknown> = {
  read: (files, path) => files.read(path),
  write: (files, path) => files.write(path, "x"),
  edit: (files, path) => files.edit(path, { oldText: "SECRET", newText: "x" }),
  chmod: (files, path) => files.setExecutable(path, true),
  move: (files, path, other) => files.move(path, other),
  delete: (files, path) => files.delete(path),
  list: (files, glob) => files.list({ glob, includeIgnored: true }),
  search: (files, glob) => files.search({ glob, pattern: "S", includeIgnored: true }),
};

async function attempt(name: string, files: Files, path: string, other: string) {
  try {
    expect(JSON.stringify((await OPERATIONS[name](files, path, other)) ?? "")).not.toMatch(
      "SECRET",
    );
    return true;
  } catch (error) {
    if (error instanceof BridgeError) return false;
    throw error;
  }
}

test("no sequence of operations reads or changes anything outside, or in .git", async () => {
  const name = fc.constantFrom(
    ...["file", "file", "dir", "new", "out", "link", "dangling", "up", "git", "hard", "fifo"],
    ...["..", ".", "", "**", "tree-outside", ".git", ".GiT", "ROOT", "ROOT-outside", "a\0"],
  );
  const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join("/"));
  const step = fc.tuple(fc.constantFrom(...Object.keys(OPERATIONS)), path, path);
  const succeeded = new Set<string>();

  const property = fc.asyncProperty(
    fc.array(step, { minLength: 40, maxLength: 60 }),
    async (steps) => {
      const { root, guarded, files } = trappedTree();
      const before = guarded();
      for (const [operation, ...both] of steps) {
        const [first, second] = both.map((text) => text.replace("ROOT", root));
        if (await attempt(operation, files, first, second)) succeeded.add(operation);
      }
      expect(guarded()).toEqual(before);
      expect(fs.readdirSync(root).filter((entry) => /^\.git$/i.test(entry))).toEqual([".git"]);
    },
  );
  await fc.assert(property, { seed: 4, numRuns: 60 });
  // Only a secret could have been edited.
  expect([...succeeded].sort().join()).toBe("chmod,delete,list,move,read,search,write");
});

test.each([
  ["../x", "outside the worktree"],
  ["/x", "outside the worktree"],
  ["out/file", "symbolic link to"],
  ["dangling", "symbolic link to"],
  ["hard", "hard link"],
  ["fifo", "not a regular file"],
  ["dir", "is a folder"],
  ...["dir/.GIT/x", ".git. ", "GIT~1/x", ".g\u200cit", "a\\.git"].map((p) => [p, "belongs to Git"]),
])("explains why %s cannot be read or written", (path, reason) => {
  const { files } = trappedTree();
  expect(() => files.read(path)).toThrow(reason);
  expect(() => files.write(path, "x")).toThrow(reason);
});

/** The way in which macOS reaches a folder works on Linux too. */
const SYSTEMS: Record<string, string[]> = { linux: ["linux", "darwin"], darwin: ["darwin"] };
const systems = SYSTEMS[process.platform] ?? [];

function actAs(system: string): void {
  const spy = vi.spyOn(process, "platform", "get").mockReturnValue(system as NodeJS.Platform);
  onTestFinished(() => spy.mockRestore());
}

test.for(systems)("a move whose target is swapped meanwhile loses nothing, as on %s", (system) => {
  const { root, guarded, files } = trappedTree();
  const before = guarded();
  actAs(system);
  files.move("file", "dir/moved");
  withParent(root, "dir/moved", { create: false }, (source, name) =>
    withParent(root, "new/file", { create: true }, (target) => {
      fs.rmdirSync(join(root, "new"));
      fs.renameSync(join(root, "out"), join(root, "new"));
      expect(() => source.move(name, target, "file")).toThrow();
    }),
  );
  expect(files.text("dir/moved")).toBe("x");
  expect(guarded()).toEqual(before);
});

test.for(systems)("a folder swapped for a link leads nowhere, as on %s", async (system) => {
  const { root, guarded, files } = trappedTree();
  actAs(system);
  const before = guarded();
  const swap = `
    const move = (from, to) => { try { fs.renameSync(from, to); return true; } catch {} };
    for (let n = 0; ; n++) {
      move("dir", "away");
      if (move("out", "dir")) { move("dir", "out"); if (n === 0) console.log("swapping"); }
      if (!move("away", "dir")) move("dir", "spare" + n);
    }`;
  const swapper = spawn(process.execPath, ["-e", swap], { cwd: root });
  const exited = once(swapper, "exit");
  const stop = () => (swapper.kill("SIGKILL"), exited);
  onTestFinished(async () => void (await stop()));
  await once(swapper.stdout, "data");

  const outcomes = { worked: 0, refused: 0 };
  while (outcomes.worked < 1000 || outcomes.refused < 1000) {
    for (const operation of ["read", "write", "chmod", "edit", "delete"]) {
      outcomes[(await attempt(operation, files, "dir/file", "")) ? "worked" : "refused"]++;
    }
  }
  await stop();
  expect(guarded()).toEqual(before);
});
