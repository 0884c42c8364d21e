import { chmodSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { NODE_PROJECT } from "../../support/coding-script";
import { type FileMap, readText, TestRepository, writeFiles } from "../../support/git-repository";
import { sharedChat } from "../../support/mattermost/rig";
import { lacks } from "../../support/needs";
import { script } from "../../support/scripted-worker";
import { connectMcp } from "../mcp/support";
import { seatModule } from "./seat-module";

const rig = sharedChat();
const lines = (...words: string[]) => `${words.join("\n.\n.\n.\n.\n")}\n`;
let turns = 0;

function repository(files: FileMap): TestRepository {
  const workdir = join(rig.bridge.paths.workspacesDir, "one");
  mkdirSync(workdir, { recursive: true });
  return new TestRepository(files, [], mkdtempSync(join(workdir, "code-")));
}

/** A turn during which these files are written where the agent works. Resolves to that folder. */
async function agentWrites(files: FileMap): Promise<string> {
  const hold = `turn-${++turns}`;
  const post = rig.server.dm(rig.server.ada, script({ hold }, { say: "Done." }));
  await rig.one.holding(hold);
  const { cwd } = rig.one.journal("turn").at(-1)!.request.session;
  writeFiles(cwd, files);
  rig.one.release(hold);
  await rig.answerTo(post, "Done.");
  return cwd;
}

const changedLines = (text: string) => text.match(/^[-+](?![-+]).*/gm);

test("a repository's short name serves in chat, in the CLI and through MCP", async () => {
  const shop = join(rig.bridge.paths.workspacesDir, "one", "shop");
  renameSync(repository({ "a.txt": "a" }).root, shop);
  expect(await rig.ask("!diff")).toContain("No agent has worked");
  await rig.ask("!cwd");
  expect(await rig.ask("!diff")).toContain("not in a Git repository");
  expect(await rig.ask("!cwd Shop.")).toContain(`in \`${shop}\``);
  expect(await rig.ask("!collab --mode review --repository shop")).toContain(`review in ${shop}`);
  const { stdout } = await rig.bridge.cli(["thread", "set", "named", "--cwd", "shop"]);
  expect(stdout).toContain(shop);
  const { refusal } = await connectMcp(rig.bridge);
  expect(await refusal("start", { mode: "review", repository: "shop" })).toContain(
    `review in ${shop}`,
  );
});

test("!diff and !commit take the agent's change, and none of the user's edits or secrets", async () => {
  const repo = repository({
    "a.txt": lines("one", "two", "three", "four"),
    "vault.txt": "cipher",
    ".gitattributes": "vault.txt filter=crypt\n",
  });
  writeFiles(repo.root, { "a.txt": lines("MINE", "two", "three", "four"), "notes.txt": "mine" });
  await rig.ask(`!cwd ${repo.root}`);
  const secrets = { ".env": "KEY=dummy-secret", "vault.txt": "dummy-secret" };
  await agentWrites({ "a.txt": lines("MINE", "2", "three", "four"), ...secrets });
  writeFiles(repo.root, { "a.txt": lines("MINE", "2", "ALSO MINE", "four") });
  await agentWrites({ "a.txt": lines("MINE", "2", "ALSO MINE", "4"), "b.txt": "new\n" });
  writeFiles(repo.root, { "notes.txt": "still mine" });

  const diff = await rig.ask("!diff");
  expect(changedLines(diff)).toEqual(["-two", "+2", "-four", "+4", "+new"]);
  expect(diff).toMatch(/Not part of the change: \.env/);
  expect(diff).not.toContain("dummy-secret");

  expect(await rig.ask("!commit")).toContain("needs more words");
  const reply = await rig.ask("!commit Use digits, without --force");
  expect(reply).toMatch(/Merged into `main`[^]*ran no tests[^]*NOT approved[^]*No review/);
  expect(repo.git("log", "-1", "--format=%s by %an")).toBe(
    "Use digits, without --force by Test User",
  );
  expect(`${repo.git("show", "HEAD:a.txt")}\n`).toBe(lines("one", "2", "three", "4"));
  expect(readText(repo.root, "a.txt")).toBe(lines("MINE", "2", "ALSO MINE", "4"));
  expect(repo.git("status", "--short")).toBe(" M a.txt\n M vault.txt\n?? .env\n?? notes.txt");
  expect(await rig.ask("!diff")).toContain("has changed no file");
});

test("what the user has taken back is no longer the thread's change, and a long diff is a file", async () => {
  const repo = repository({ "a.txt": "a\n" });
  await rig.ask(`!cwd ${repo.root}`);
  await agentWrites({ "a.txt": "b\n", "long.txt": "line\n".repeat(1000) });
  repo.git("checkout", "a.txt");
  const post = await rig.answerTo(rig.server.dm(rig.server.ada, "!diff"));
  expect(changedLines(rig.server.filesOf(post)["change.diff"])).toEqual(Array(1000).fill("+line"));
});

test("!commit shows what has not been seen, and can leave out what the user wrote meanwhile", async () => {
  const repo = repository({ "a.txt": "a\n", "b.txt": "b\n", ".env": "KEY=\nPORT=1\n" });
  await rig.ask(`!cwd ${repo.root}`);
  const env = "KEY=dummy-secret\nPORT=2\n";
  await agentWrites({ "a.txt": "1\n", "b.txt": "2\n", "mine.txt": "mine\n", ".env": env });
  expect(changedLines(await rig.ask("!diff a.txt"))).toEqual(["-a", "+1"]);
  const unseen = await rig.ask("!commit Use digits");
  expect(unseen).toMatch(/^Nothing is committed yet[^]*not shown[^]*\+mine/);
  expect(unseen).not.toContain("dummy-secret");
  expect(await rig.ask("!commit --path a.txt Say 1")).toContain("Merged into");

  await agentWrites({ "b.txt": "3\n" });
  expect(changedLines(await rig.ask("!commit --path b.txt Say 3"))).toEqual(["-b", "+3"]);
  expect(await rig.ask("!commit")).toContain("Merged into");
  expect(repo.git("log", "-2", "--name-only", "--format=%s")).toBe(
    "Say 3\n\nb.txt\nSay 1\n\na.txt",
  );
  expect(repo.git("status", "--short")).toBe(" M .env\n?? mine.txt");
});

test("a request's diff stays out of chat if its file is encrypted, ignored or a key", async () => {
  const repo = repository({
    "a.txt": "a",
    "vault.txt": "cipher",
    ".gitattributes": "vault*.txt filter=crypt\n",
    ".gitignore": "local/\n",
  });
  const key = "-----BEGIN PRIVATE KEY-----\ndummy\n";
  writeFiles(repo.root, { "local/notes.txt": "x", "deploy.txt": key, ".gitattributes": "" });
  async function isPosted(detail: string) {
    const permission = { action: detail, detail, diff: "+dummy-text\n" };
    const request = await rig.ask(script({ permission }));
    const post = rig.server.botPosts().find(({ message }) => message === request)!;
    await rig.ask("no", post);
    return request.includes("dummy-text");
  }
  await rig.ask(`!cwd ${repo.root}`);
  const posted = [];
  for (const file of ["a.txt", "new/b.txt", "a.txt\nvault.txt", "local/notes.txt", "deploy.txt"]) {
    if (await isPosted(file)) posted.push(file);
  }
  expect(posted).toEqual(["a.txt", "new/b.txt"]);
  await rig.ask("!worktree");
  expect([await isPosted("a.txt"), await isPosted("vault-2.txt")]).toEqual([true, false]);
});

test("a worktree has its own copy of the installed packages, which load its sources", async () => {
  const repo = repository({ "web/a.txt": "a\n", ".gitignore": "node_modules\ndist\n" });
  writeFiles(repo.root, {
    "web/node_modules/left-pad/index.js": "pad",
    "dist/a.js": "built",
    "env/.gitignore": "*",
    "env/pyvenv.cfg": "",
    "env/shop.pth": `${repo.root}/src`,
  });
  await rig.ask(`!worktree ${repo.root}`);
  const cwd = await agentWrites({ "web/a.txt": "b\n" });
  expect(readText(cwd, "web/node_modules/left-pad/index.js")).toBe("pad");
  expect(readText(cwd, "env/shop.pth")).toBe(`${cwd}/src`);
  expect(existsSync(join(cwd, "dist"))).toBe(false);
  expect(changedLines(await rig.ask("!diff"))).toEqual(["-a", "+b"]);
});

test("a !worktree that is refused does not move the thread into the user's checkout", async () => {
  const repo = repository({ "a.txt": "a\n" });
  const busy = rig.server.dm(rig.server.ada, script({ hold: "busy" }));
  await rig.one.holding("busy");
  expect(await rig.ask(`!worktree ${repo.root}`)).toContain("Stop it first");
  expect(await rig.ask("!cwd")).not.toContain(repo.root);
  rig.one.release("busy");
  await rig.answerTo(busy);
});

test("two threads in worktrees do not collide, and work that is not committed is kept", async () => {
  const repo = repository({ "a.txt": "a\n" });
  expect(await rig.ask(`!worktree ${repo.root}`)).toContain("its own worktree");
  const first = rig.server.dm(rig.server.ada, "!status");
  const firstFolder = await agentWrites({ "a.txt": "first\n", ".env": "KEY=dummy-secret" });
  await rig.ask("!new");
  await rig.ask(`!worktree ${repo.root}`);
  const secondFolder = await agentWrites({ "a.txt": "second\n" });

  expect(changedLines(await rig.ask("!diff"))).toEqual(["-a", "+second"]);
  const firstDiff = await rig.ask("!diff", first);
  expect(changedLines(firstDiff)).toEqual(["-a", "+first"]);
  expect(firstDiff).toContain("Not part of the change: .env (it looks like a secret)");
  expect(await rig.ask("!routine add todos --every 1d Count the TODOs")).toContain(repo.root);
  expect(await rig.ask("!worktree remove")).toContain("not committed, so it stays");
  expect(await rig.ask("!commit —branch second Say second")).toContain("new branch `second`");
  expect(repo.git("show", "second:a.txt")).toBe("second");
  expect([readText(repo.root, "a.txt"), repo.git("status", "--short")]).toEqual(["a\n", ""]);

  expect(await rig.ask("!worktree remove")).toContain(`in \`${repo.root}\``);
  expect([existsSync(firstFolder), existsSync(secondFolder)]).toEqual([true, false]);
  await rig.ask("!worktree remove --discard", first);
  expect(existsSync(firstFolder)).toBe(false);
});

test.skipIf(lacks("bwrap"))("!commit passes the user's hooks, unless told not to", async () => {
  const repo = repository({ "a.txt": "a\n" });
  writeFiles(repo.root, { ".git/hooks/pre-commit": "#!/bin/sh\necho Not tidy; exit 1\n" });
  chmodSync(join(repo.root, ".git/hooks/pre-commit"), 0o755);
  await rig.ask(`!worktree ${repo.root}`);
  await agentWrites({ "a.txt": "b\n" });
  expect(await rig.ask("!commit --merge Say b")).toMatch(/hook did not pass[^]*Not tidy/);
  expect(await rig.ask("!commit --merge --no-verify Say b")).toContain("not run: pre-commit");
  await agentWrites({ "a.txt": "c\n" });
  await rig.ask("!commit --merge --no-verify Say c");
  expect(repo.git("log", "--format=%s")).toBe("Say c\nSay b\nA change");
  expect(readText(repo.root, "a.txt")).toBe("c\n");
});

test.skipIf(lacks("bwrap"))(
  "a review counts only for what it read, and its finding can be fixed",
  async () => {
    const repo = repository({ ...NODE_PROJECT.files, "add.mjs": "" });
    await rig.ask(`!worktree ${repo.root}`);
    expect(await rig.ask("!review")).toContain("has changed no file");
    const cwd = await agentWrites(NODE_PROJECT.files);
    const module = seatModule(rig.bridge.home);
    for (const agent of [rig.one, rig.two]) agent.behave({ module });

    expect(await rig.ask("!review --depth quick")).toContain("P1 · add() subtracts");
    expect(await rig.ask("!commit Add add()")).toContain("read this change. 1 finding: 1 high");
    const hook = join(repo.root, ".git/hooks/pre-commit");
    writeFiles(repo.root, { ".git/hooks/pre-commit": "#!/bin/sh\necho >> add.mjs; git add .\n" });
    chmodSync(hook, 0o755);
    expect(await rig.ask("!commit --branch tidied Add add()")).toContain("No review in this");
    rmSync(hook);
    writeFiles(cwd, { "more.txt": "more" });
    expect(await rig.ask("!commit Add more")).toContain("No review in this thread");
    expect(await rig.ask('!collab --finding P1 --test-command "node --test"')).toContain(
      "approved",
    );
    expect(await rig.ask("!diff --path add.mjs")).toMatch(/The change of[^]*a \+ b/);
  },
);
