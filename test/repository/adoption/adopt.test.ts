import fs from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { cleanWorkspace } from "../../../daemon/repository/git/clean";
import { folderState, readText, writeFiles, type FileMap } from "../../support/git-repository";
import { scratchFolder } from "../../support/scratch";
import { contribute, emptyHome, inspect, keeping, start } from "../git/fixture";
import { adopt, MERGE } from "./fixture";

beforeEach(emptyHome);

const onBranch = (branch: string) => ({ as: "commit", branch, message: "Fix it" }) as const;

async function finished(more: FileMap = {}) {
  const run = await start({ a: "1\n", b: "1\n" });
  await contribute(run.workspace, "initiator", { a: "2\n" });
  await contribute(run.workspace, "peer", { added: Buffer.from([0, 0xff]), ...more });
  const [{ commit }] = (await cleanWorkspace(run.dir, keeping())).kept;
  const state = () => folderState(run.repo.root, /^\.git\/(objects|ORIG_HEAD)/);
  return { ...run, result: { base: run.base, commit }, state };
}

test("as one commit of the user's own on a new branch, never on one that exists", async () => {
  const { repo, store, result, base } = await finished();
  writeFiles(repo.root, { a: "local work" });
  const checkout = () => folderState(repo.root, /^\.git\/(objects|refs|logs)/);
  const before = checkout();

  const adopted = await adopt(store, result, onBranch("fix/it"));
  expect(adopted).toMatchObject({
    commit: repo.git("rev-parse", "fix/it"),
    branch: "fix/it",
    baseMoved: null,
  });
  expect(repo.git("log", "--format=%an|%ce|%s|%P", "main..fix/it")).toBe(
    `Test User|user@example.test|Fix it|${base}`,
  );
  expect(repo.git("diff", "fix/it", result.commit)).toBe("");
  expect(checkout()).toEqual(before);
  expect(await adopt(store, result, onBranch("fix/it"))).toMatchObject({
    ...adopted,
    alreadyThere: true,
  });

  for (const branch of ["main", "fix", "-D", "a..b", "HEAD"]) {
    await expect(adopt(store, result, onBranch(branch))).rejects.toThrow("Choose another");
  }
  repo.git("config", "--remove-section", "user");
  await expect(adopt(store, result, onBranch("new"))).rejects.toThrow("Set user.name");
});

test("as a merge into a branch that has moved, running no filter and keeping local work", async () => {
  const { repo, result } = await finished({ ".gitattributes": "* filter=x\n" });
  const head = repo.commit({ c: "later\n" });
  writeFiles(repo.root, { b: "local work" });
  const ran = join(scratchFolder(), "ran");
  repo.git("config", "filter.x.smudge", `tee ${ran}`);
  const { store } = await inspect(repo.root, "HEAD");

  const { commit, baseMoved } = await adopt(store, result, MERGE);
  expect(baseMoved).toEqual({ head, newCommits: 1, containsBase: true });
  expect(repo.git("log", "-1", "--format=%H %P")).toBe(`${commit} ${head}`);
  expect(repo.git("status", "--porcelain")).toBe(" M b");
  expect(readText(repo.root, "a")).toBe("2\n");
  expect(fs.existsSync(ran)).toBe(false);
  expect((await adopt(store, result, MERGE)).commit).toBe(commit);
});

test("a merge that cannot be made changes nothing", async () => {
  const { repo, store, result, state } = await finished();
  const refused = async (reason: RegExp) => {
    const before = state();
    await expect(adopt(store, result, MERGE)).rejects.toThrow(reason);
    expect(state()).toEqual(before);
  };
  writeFiles(repo.root, { added: "mine", ".git/info/exclude": "added" });
  await refused(/added: already exists/);
  writeFiles(repo.root, { added: null, ".git/refs/heads/main.lock": "" });
  await expect(adopt(store, result, MERGE)).rejects.toThrow("cannot move main");
  expect(repo.git("status", "--porcelain", "--ignored")).toBe("");
  writeFiles(repo.root, { ".git/refs/heads/main.lock": null, a: "mine\n" });
  repo.git("update-index", "--assume-unchanged", "a");
  await refused(/told to overlook a/);
  repo.git("update-index", "--no-assume-unchanged", "a");
  await refused(/your uncommitted edits in: a/);
  repo.commit({});
  await refused(/conflicts with main in: a/);
  repo.git("checkout", "-q", "--detach");
  await refused(/No branch/);
  writeFiles(repo.root, { ".git/rebase-merge/onto": "" });
  await refused(/under way/);
});

test("as a patch that applies, written over no file", async () => {
  const { repo, store, result } = await finished();
  const patch = { as: "patch", file: join(scratchFolder(), "fix.patch") } as const;
  await adopt(store, result, patch);
  await expect(adopt(store, result, patch)).rejects.toThrow("Name a new file");
  repo.git("apply", "--index", patch.file);
  expect(repo.git("diff", "--cached", result.commit)).toBe("");
});

test("cleaning keeps the result, unmerged commits and unsaved files as refs", async () => {
  const { repo, workspace, initiator, peer, dir } = await start({ a: "1" });
  await contribute(workspace, "initiator", { a: "2" });
  writeFiles(initiator.root, { untracked: "unsaved" });
  writeFiles(peer.root, { b: "unmerged" });
  await peer.commit("peer", "m");

  expect((await cleanWorkspace(dir, keeping())).kept).toHaveLength(3);
  expect(fs.existsSync(dir)).toBe(false);
  expect(await cleanWorkspace(dir, keeping())).toEqual({ kept: [] });
  repo.git("gc", "-q", "--prune=now");
  repo.git("fsck", "--strict");
  expect(repo.git("show", "agent-bridge/c1/result:a")).toBe("2");
  expect(repo.git("show", "agent-bridge/c1/unmerged/initiator:untracked")).toBe("unsaved");
  expect(repo.git("show", "agent-bridge/c1/unmerged/peer:b")).toBe("unmerged");
  expect(repo.git("for-each-ref", "refs/agent-bridge/c1/base")).toBe("");
});

test("cleaning refuses to destroy what it cannot keep, unless forced", async () => {
  const { repo, peer, dir } = await start({ a: "1" });
  writeFiles(peer.root, { "data.bin": Buffer.alloc(11 * 1024 * 1024) });
  await expect(cleanWorkspace(dir, keeping())).rejects.toThrow(/Nothing was removed.*data\.bin/);
  fs.renameSync(repo.root, `${repo.root} moved`);
  await expect(cleanWorkspace(dir, keeping())).rejects.toThrow("is gone");
  expect(fs.existsSync(join(peer.root, "data.bin"))).toBe(true);
  await cleanWorkspace(dir, { ...keeping(), force: true });
  expect(fs.existsSync(dir)).toBe(false);
});

test("applying changes the block that the agents changed, beside the user's edit, and only once", async () => {
  const block = "{\na\nb\nc\nlimit = 1\nd\ne\nf\n}\n";
  const { repo, workspace, dir, store, base } = await start({ file: block + block });
  const raised = block.replace("limit = 1", "limit = 2");
  await contribute(workspace, "initiator", { file: raised + block });
  const [{ commit }] = (await cleanWorkspace(dir, keeping())).kept;
  writeFiles(repo.root, { file: block.replace("b", "mine") + block });

  const apply = () => adopt(store, { base, commit }, { as: "apply" });
  await apply();
  expect((await apply()).alreadyThere).toBe(true);
  expect(readText(repo.root, "file")).toBe(raised.replace("b", "mine") + block);
  expect(repo.git("diff", "--cached")).toBe("");
});
