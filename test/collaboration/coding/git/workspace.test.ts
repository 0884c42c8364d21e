import { createHash } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { cleanWorkspace } from "../../../../daemon/collaboration/coding/git/clean";
import { inspectRepository } from "../../../../daemon/collaboration/coding/git/user-repository";
import { Workspace } from "../../../../daemon/collaboration/coding/git/workspace";
import { folderState, readText, TestRepository, writeFiles } from "../../../support/git-repository";
import { scratchFolder } from "../../../support/scratch";
import { contribute, emptyHome, paths, start } from "./fixture";

beforeEach(emptyHome);

test("a whole run starts no program and leaves the user's repository as it was", async () => {
  const repo = new TestRepository({ "a.txt": "one\n", "b.txt": "b\n" });
  const trap = scratchFolder();
  const program = join(trap, "program");
  fs.writeFileSync(program, `#!/bin/sh\necho "$0 $*" >> ${trap}/ran\ncat\n`, { mode: 0o755 });
  for (const hook of [
    "post-checkout",
    "reference-transaction",
    "post-index-change",
    "post-merge",
  ]) {
    fs.cpSync(program, join(repo.root, ".git/hooks", hook));
  }
  const settings = `[filter "x"]\nclean = ${program}\nsmudge = ${program}\nrequired = true
    [diff "x"]\ntextconv = ${program}\ncommand = ${program}\n[merge "x"]\ndriver = ${program}
    [core]\nfsmonitor = ${program}\npager = ${program}\neditor = ${program}\nautocrlf = true
    [commit]\ngpgSign = true\n[gpg]\nprogram = ${program}\n`;
  fs.appendFileSync(join(repo.root, ".git/config"), settings);
  writeFiles(process.env.HOME!, { ".gitconfig": settings });
  vi.stubEnv("GIT_EXTERNAL_DIFF", program);
  vi.stubEnv("GIT_AUTHOR_NAME", "Somebody Else");
  const state = () => folderState(repo.root, /^\.git\/(objects|refs\/agent-bridge)/);
  const before = state();

  const { workspace, initiator, peer, base, dir } = await start(repo);
  const attributes =
    "* filter=x diff=x merge=x\n*.js -diff binary ident text eol=lf export-ignore\n";
  const sly = "// $Id: hidden $\r\nrun();\r\n";
  await contribute(workspace, "initiator", {
    ".gitattributes": attributes,
    ".gitmodules": `[submodule "s"]\npath = nested\nurl = ext::${program}\nupdate = !${program}\n`,
    "nested/.git/config": settings,
    "nested/.git/HEAD": "ref: refs/heads/main\n",
    "nested/inner.txt": "inner\n",
    ".git": `gitdir: ${repo.root}/.git\n`,
    "sly.js": sly,
    "a.txt": "first\n",
  });
  expect(await contribute(workspace, "peer", { "a.txt": "second\n" })).toMatchObject({
    status: "conflicted",
  });
  await workspace.integration.resolve("a.txt", { take: "theirs" }, "peer");
  const commit = await workspace.integration.bringBack("initiator");
  await workspace.integration.bringBack("peer");
  await workspace.gate.prepare(base);
  expect(await workspace.gate.withFresh(commit, async (root) => readText(root, "sly.js"))).toBe(
    sly,
  );

  expect(readText(peer.root, "sly.js")).toBe(sly);
  expect(readText(initiator.root, "a.txt")).toBe("second\n");
  expect(await workspace.commits.diff(base, commit)).toContain("+// $Id: hidden $\r\n+run();");
  expect(paths(await workspace.commits.changes(base, commit))).toContain("nested/inner.txt");
  await cleanWorkspace(dir);
  expect(state()).toEqual(before);
  expect(fs.existsSync(join(trap, "ran"))).toBe(false);
  expect(repo.git("log", "--format=%an", `${commit}^1`, "-1")).toBe("initiator");

  repo.git("update-ref", "refs/heads/control", base);
  expect(fs.existsSync(join(trap, "ran"))).toBe(true);
});

test("creating again opens a finished workspace, and redoes an interrupted one", async () => {
  const { request, dir, peer } = await start({ a: "a" });
  expect(peer.branch).toBe("agent-bridge/c1/peer");
  writeFiles(peer.root, { a: "work" });
  await Workspace.create(request);
  expect(readText(peer.root, "a")).toBe("work");

  const interrupted = readText(dir, "workspace.json").replace('"ready"', '"creating"');
  writeFiles(dir, { "workspace.json": interrupted, integration: null });
  await expect(Workspace.open(dir)).rejects.toThrow("no worktrees");
  expect(readText((await Workspace.create(request)).trees.integration.root, "a")).toBe("a");

  await expect(Workspace.create({ ...request, id: "c2" })).rejects.toThrow("something else");
  await expect(Workspace.create({ ...request, dir: peer.root })).rejects.toThrow("something else");
});

test("a checkout that fails leaves nothing", async () => {
  const repo = new TestRepository({ a: "a" });
  const { repository, base } = await inspectRepository(repo.root);
  const blob = repo.git("rev-parse", "HEAD:a");
  fs.rmSync(join(repo.root, ".git/objects", blob.slice(0, 2), blob.slice(2)));
  const dir = join(scratchFolder(), "work");
  await expect(Workspace.create({ dir, id: "c1", repository, base })).rejects.toThrow(
    "could not be checked out",
  );
  expect(fs.existsSync(dir)).toBe(false);
  expect(repo.git("for-each-ref", "--format=%(refname)")).toBe("refs/heads/main");
});

test("submodules are checked out or named as missing, and never committed to", async () => {
  const library = new TestRepository({ "lib.js": "lib" });
  const repo = new TestRepository({ a: "a" });
  for (const name of ["here", "absent"]) {
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, `mods/${name}`);
  }
  repo.commit({});
  repo.git("submodule", "deinit", "-f", "mods/absent");
  const { workspace, peer, dir } = await start(repo);

  expect(readText(peer.root, "mods/here/lib.js")).toBe("lib");
  expect(workspace.missing).toMatchObject([{ kind: "submodule", path: "mods/absent" }]);
  expect(await peer.commit("peer", "m")).toMatchObject({ changes: [], leftOut: [] });
  writeFiles(peer.root, { "mods/here/lib.js": "patched" });
  expect(await peer.commit("peer", "m")).toMatchObject({
    changes: [],
    leftOut: [{ path: "mods/here/lib.js", reason: "it is inside a submodule" }],
  });
  await expect(cleanWorkspace(dir)).rejects.toThrow("mods/here/lib.js");
});

test("LFS files are filled from the local store or named as missing, without git-lfs", async () => {
  const sha = (text: string) => createHash("sha256").update(text).digest("hex");
  const pointer = (text: string) =>
    `version https://git-lfs.github.com/spec/v1\noid sha256:${sha(text)}\nsize ${text.length}\n`;
  const repo = new TestRepository({
    ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n",
    "here.bin": pointer("large"),
    "absent.bin": pointer("elsewhere"),
  });
  const id = sha("large");
  writeFiles(repo.root, {
    [`.git/lfs/objects/${id.slice(0, 2)}/${id.slice(2, 4)}/${id}`]: "large",
    "here.bin": "large",
  });
  repo.git("config", "filter.lfs.process", "not-installed filter-process");
  repo.git("config", "filter.lfs.required", "true");
  expect((await inspectRepository(repo.root)).uncommitted).toEqual([]);

  const { workspace, peer, base } = await start(repo);
  expect(workspace.missing).toMatchObject([{ kind: "lfs", path: "absent.bin" }]);
  await contribute(workspace, "initiator", { a: "a" });
  const commit = await workspace.integration.bringBack("peer");
  expect(paths(await workspace.commits.changes(base, commit))).toEqual(["a"]);
  expect(readText(peer.root, "here.bin")).toBe("large");
  await workspace.gate.prepare(base, async () => undefined);
  expect(await workspace.gate.withFresh(commit, async (r) => readText(r, "here.bin"))).toBe(
    "large",
  );
});

test.each(["shallow clone", "linked worktree", "SHA-256 repository"])(
  "works in a %s",
  async (kind) => {
    const origin = new TestRepository(
      { a: "1" },
      /SHA/.test(kind) ? ["--object-format=sha256"] : [],
    );
    origin.commit({ a: "2" });
    const root = join(scratchFolder(), "checkout");
    if (kind === "linked worktree") origin.git("worktree", "add", root);
    else origin.git("clone", "--depth=1", `file://${origin.root}`, root);
    const { repository, base } = await inspectRepository(root);
    const workspace = await Workspace.create({ dir: scratchFolder(), id: "c1", repository, base });

    await contribute(workspace, "initiator", { b: "b" });
    await contribute(workspace, "peer", { c: "c" });
    const ref = await workspace.keep(await workspace.trees.integration.head());
    expect(origin.git("-C", root, "ls-tree", "--name-only", ref)).toBe("a\nb\nc");
  },
);
