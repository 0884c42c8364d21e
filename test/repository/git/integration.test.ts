import fs from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { cleanWorkspace } from "../../../daemon/repository/git/clean";
import { Workspace } from "../../../daemon/repository/git/workspace";
import { readText, writeFiles } from "../../support/git-repository";
import { scratchFolder } from "../../support/scratch";
import { contribute, emptyHome, keeping, start } from "./fixture";

beforeEach(emptyHome);

const LINES = "1\n2\n3\n4\n5\n6\n7\n8\n";

test("merges an edit with a rename, and brings both back", async () => {
  const { workspace, initiator, peer, integration } = await start({ "a/f": LINES, swap: "file" });
  await contribute(workspace, "initiator", { a: null, "b/f": LINES, swap: null, "swap/in": "x" });
  const outcome = await contribute(workspace, "peer", { "a/f": `${LINES}9\n` });
  expect(await workspace.integration.merge("peer", "peer")).toEqual(outcome);
  await workspace.integration.bringBack("initiator");
  await workspace.integration.bringBack("peer");

  for (const tree of [initiator, peer, integration]) {
    expect(fs.readdirSync(tree.root).sort()).toEqual([".git", "b", "swap"]);
    expect(readText(tree.root, "b/f")).toBe(`${LINES}9\n`);
    expect(outcome).toEqual({ status: "merged", commit: (await tree.snapshot()).commit });
  }
});

test("conflicts are listed, survive a restart, and are settled file by file", async () => {
  const bytes = (last: number) => Buffer.from([0, 0xff, last]);
  const heading = "Heading\r\n=======\r\n";
  const files = { text: `${heading}base\r\n`, gone: LINES, image: bytes(0), other: "o" };
  const { workspace, initiator, integration, dir } = await start(files);
  await contribute(workspace, "initiator", {
    ...{ text: `${heading}ours\r\n`, gone: null, image: bytes(1), both: "i\n" },
  });
  const outcome = await contribute(workspace, "peer", {
    ...{
      text: `${heading}theirs\r\n`,
      gone: `${LINES}9\n`,
      image: bytes(2),
      both: "p\n",
      more: "m",
    },
  });
  expect(outcome).toEqual({
    status: "conflicted",
    seat: "peer",
    conflicts: [
      { path: "both", kind: "both_changed" },
      { path: "gone", kind: "only_theirs" },
      { path: "image", kind: "both_changed" },
      { path: "text", kind: "both_changed" },
    ],
  });
  expect(await integration.head()).toBe(await initiator.head());
  expect(await workspace.integration.merge("initiator", "codex")).toEqual(outcome);
  const unmerged = await workspace.trees.peer.head();
  await workspace.integration.bringBack("peer");
  expect(await workspace.trees.peer.head()).toBe(unmerged);
  await workspace.integration.resolve("gone", { take: "delete" }, "claude");

  const merge = (await Workspace.open(dir, keeping())).integration;
  const resolve = (path: string, how: any) => merge.resolve(path, how, "claude");
  expect(merge.conflicts()?.conflicts).toHaveLength(3);
  const marked = await merge.readConflict("text");
  expect(marked).toMatch(/<{7} .*\r\nours\r\n={7}\r\ntheirs\r\n>{7} /);
  expect(await merge.readConflict("image")).toBeNull();
  await expect(resolve("text", { content: marked })).rejects.toThrow("Line 3");
  await expect(resolve("other", { content: "x" })).rejects.toThrow("These are: both, image, text");
  await resolve("text", { content: "Heading\n=======\nboth\n" });
  await resolve("image", { take: "theirs" });
  expect(await resolve("both", { take: "ours" })).toMatchObject({ status: "merged" });

  expect(merge.conflicts()).toBeNull();
  expect(fs.readdirSync(integration.root).join()).toBe(".git,both,image,more,other,text");
  expect(readText(integration.root, "text")).toBe(`${heading}both\r\n`);
  expect(readText(integration.root, "both")).toBe("i\n");
  expect(fs.readFileSync(join(integration.root, "image"))).toEqual(bytes(2));
  expect(await merge.bringBack("peer")).toBe(await integration.head());
});

test("a file against a folder of the same name can be settled", async () => {
  const { workspace, integration } = await start({ a: "a" });
  await contribute(workspace, "initiator", { x: "file" });
  await contribute(workspace, "peer", { "x/y": "inner" });
  for (const { path } of workspace.integration.conflicts()!.conflicts) {
    await workspace.integration.resolve(path, { take: "delete" }, "peer");
  }
  expect(readText(integration.root, "x/y")).toBe("inner");
});

test("bringing back overwrites no work and writes through no link", async () => {
  const { workspace, peer, dir } = await start({ a: "a" });
  await contribute(workspace, "initiator", { "out/file": "new" });
  writeFiles(peer.root, { a: "unsaved" });
  const outside = scratchFolder();
  fs.symlinkSync(outside, join(peer.root, "out"));
  await workspace.integration.bringBack("peer");
  expect(readText(peer.root, "a")).toBe("unsaved");
  expect(readText(peer.root, "out/file")).toBe("new");
  expect(fs.readdirSync(outside)).toEqual([]);
  await expect(cleanWorkspace(dir, keeping())).rejects.toThrow("set aside by a merge");
});

test("a crash while bringing back is finished, not taken for the agent's work", async () => {
  const { workspace, initiator, peer, dir } = await start({ a: "1", b: "1", c: "1" });
  await contribute(workspace, "initiator", { a: "2", b: "2", c: null });
  const commit = await initiator.head();
  const state = JSON.parse(readText(dir, "workspace.json"));
  state.unfinished.peer = { movingTo: commit };
  writeFiles(dir, {
    "workspace.json": JSON.stringify(state),
    "peer/a": "2",
    "peer/c": null,
    "repository.git/worktrees/peer/index.lock": "",
  });

  const restarted = await Workspace.open(dir, keeping());
  expect(await restarted.trees.peer.commit("peer", "m")).toMatchObject({ commit, changes: [] });
  expect(readText(peer.root, "b")).toBe("2");
  expect((await cleanWorkspace(dir, keeping())).kept).toHaveLength(1);
});
