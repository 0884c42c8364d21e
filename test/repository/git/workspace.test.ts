import fs from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { sha256 } from "../../../daemon/host/sha256";
import { cleanWorkspace } from "../../../daemon/repository/git/clean";
import { Workspace } from "../../../daemon/repository/git/workspace";
import { readText, TestRepository, writeFiles } from "../../support/git-repository";
import { scratchFolder } from "../../support/scratch";
import { contribute, emptyHome, inspect, paths, keeping, start } from "./fixture";
import { adopt } from "../adoption/fixture";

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
    [core]\nfsmonitor = ${program}\npager = ${program}\neditor = ${program}
    [commit]\ngpgSign = true\n[gpg]\nprogram = ${program}\n`;
  fs.appendFileSync(join(repo.root, ".git/config"), settings);
  writeFiles(process.env.HOME!, { ".gitconfig": settings });
  vi.stubEnv("GIT_EXTERNAL_DIFF", program);
  vi.stubEnv("GIT_AUTHOR_NAME", "Somebody Else");
  const before = repo.usersState();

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
  expect(await workspace.withFreshTree(commit, async ({ root }) => readText(root, "sly.js"))).toBe(
    sly,
  );

  expect(readText(peer.root, "sly.js")).toBe(sly);
  expect(readText(initiator.root, "a.txt")).toBe("second\n");
  expect(await workspace.commits.diff(base, commit)).toContain("+// $Id: hidden $\r\n+run();");
  expect(paths(await workspace.commits.changes(base, commit))).toContain("nested/inner.txt");
  await cleanWorkspace(dir, keeping());
  expect(repo.usersState()).toEqual(before);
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
  await expect(Workspace.open(dir, keeping())).rejects.toThrow("no worktrees");
  expect(readText((await Workspace.create(request)).trees.integration.root, "a")).toBe("a");

  await expect(Workspace.create({ ...request, id: "c2" })).rejects.toThrow("something else");
  await expect(Workspace.create({ ...request, dir: peer.root })).rejects.toThrow("something else");
});

test("a checkout that fails leaves nothing", async () => {
  const repo = new TestRepository({ a: "a" });
  const found = await inspect(repo.root);
  const blob = repo.git("rev-parse", "HEAD:a");
  fs.rmSync(join(repo.root, ".git/objects", blob.slice(0, 2), blob.slice(2)));
  const dir = join(scratchFolder(), "work");
  await expect(Workspace.create({ ...found, dir, id: "c1" })).rejects.toThrow(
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
  await expect(cleanWorkspace(dir, keeping())).rejects.toThrow("mods/here/lib.js");
});

test("LFS files are filled from the local store or named as missing, without git-lfs", async () => {
  const pointer = (text: string) =>
    `version https://git-lfs.github.com/spec/v1\noid sha256:${sha256(text)}\nsize ${text.length}\n`;
  const repo = new TestRepository({
    ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n",
    "here.bin": pointer("large"),
    "absent.bin": pointer("elsewhere"),
  });
  const id = sha256("large");
  writeFiles(repo.root, {
    [`.git/lfs/objects/${id.slice(0, 2)}/${id.slice(2, 4)}/${id}`]: "large",
    "here.bin": "large",
  });
  repo.git("config", "filter.lfs.process", "not-installed filter-process");
  repo.git("config", "filter.lfs.required", "true");
  expect(await inspect(repo.root)).toMatchObject({ uncommittedOn: null, leftOut: [] });

  const { workspace, peer, base } = await start(repo);
  expect(workspace.missing).toMatchObject([{ kind: "lfs", path: "absent.bin" }]);
  await contribute(workspace, "initiator", { a: "a", "new.bin": "not a pointer" });
  const commit = await workspace.integration.bringBack("peer");
  expect(paths(await workspace.commits.changes(base, commit))).toEqual(["a"]);
  expect(readText(peer.root, "here.bin")).toBe("large");
  expect(
    await workspace.withFreshTree(commit, async ({ root }) => readText(root, "here.bin")),
  ).toBe("large");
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
    const workspace = await Workspace.create({
      ...(await inspect(root)),
      dir: scratchFolder(),
      id: "c1",
    });

    await contribute(workspace, "initiator", { b: "b" });
    await contribute(workspace, "peer", { c: "c" });
    const ref = await workspace.keep(await workspace.trees.integration.head());
    expect(origin.git("-C", root, "ls-tree", "--name-only", ref)).toBe("a\nb\nc");
  },
);

test("works in a sparse, partial clone, and leaves alone what that lacks", async () => {
  const origin = new TestRepository({ top: "1", "in/a": "old", "out/b": "far" });
  origin.commit({ "in/a": "1\n" });
  origin.git("config", "uploadpack.allowFilter", "true");
  const root = join(scratchFolder(), "checkout");
  origin.git("clone", "--filter=blob:none", "--sparse", `file://${origin.root}`, root);
  origin.git("-C", root, "sparse-checkout", "set", "in");
  origin.git("-C", root, "config", "user.name", "Test User");
  origin.git("-C", root, "config", "user.email", "user@example.test");
  writeFiles(root, { "in/draft": "mine" });
  const found = await inspect(root);
  const workspace = await Workspace.create({ ...found, dir: scratchFolder(), id: "c1" });

  expect(fs.readdirSync(workspace.trees.peer.root).sort()).toEqual([".git", "in", "top"]);
  expect(workspace.missing).toMatchObject([{ kind: "omitted", path: "out" }]);
  await contribute(workspace, "initiator", { "in/a": "2\n" });
  await contribute(workspace, "peer", { "in/c": "new", "out/b": "blind" });
  const commit = await workspace.trees.integration.head();
  expect(paths(await workspace.commits.changes(found.base, commit))).toEqual(["in/a", "in/c"]);

  await workspace.keep(commit);
  await adopt(found.store, { ...found, commit }, { as: "commit", branch: "fix", message: "Fix" });
  expect(origin.git("-C", root, "ls-tree", "-r", "--name-only", "fix")).toBe(
    "in/a\nin/c\nout/b\ntop",
  );
});

test("files have the line endings that the base's attributes give them, and commits do not", async () => {
  const repo = new TestRepository({ ".gitattributes": "*.bat eol=crlf\n", "a.bat": "1\r\n2\r\n" });
  const { workspace, peer } = await start(repo);
  expect(readText(peer.root, "a.bat")).toBe("1\r\n2\r\n");
  expect((await peer.commit("peer", "Nothing")).changes).toEqual([]);

  const files = { "a.bat": "1\r\n3\r\n", "new.bat": "n\n", "raw.txt": "r\r\n" };
  await contribute(workspace, "peer", { ...files, ".gitattributes": "*.txt text\n*.bat -text\n" });
  const commit = await peer.head();
  const names = Object.keys(files);
  const committed = await Promise.all(
    names.map((name) => workspace.commits.readFile(commit, name)),
  );
  expect(committed.map(String)).toEqual(["1\n3\n", "n\n", "r\r\n"]);
  expect(
    await workspace.withFreshTree(commit, async ({ root }) =>
      names.map((name) => readText(root, name)),
    ),
  ).toEqual(["1\r\n3\r\n", "n\r\n", "r\r\n"]);
});

test("a workspace of 0.1.0 stops borrowing the user's objects when it is opened", async () => {
  const { repo, workspace, dir, base } = await start({ a: "1" });
  const { objectsDir } = workspace.repository;
  writeFiles(objectsDir, { pack: null, "info/alternates": `${repo.root}/.git/objects\n` });
  fs.mkdirSync(join(objectsDir, "pack"));
  const later = repo.commit({ a: "not for this run" });
  expect(await workspace.repository.git.resolveCommit(later)).toBe(later);

  const { repository, commits } = await Workspace.open(dir, keeping());
  expect(await repository.git.resolveCommit(later)).toBeUndefined();
  expect(String(await commits.readFile(base, "a"))).toBe("1");
});
