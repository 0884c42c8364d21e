import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { MAX_KEPT_CHECKOUTS } from "../../daemon/conversations/checkouts";
import { agentMethods } from "../../daemon/protocol/agents-api";
import { routineMethods } from "../../daemon/protocol/routine-api";
import { sharedRig } from "../conversations/rig";
import { eventually } from "../support/daemon";
import {
  folderState,
  readText,
  TestRepository,
  writeFiles,
  writeScripts,
} from "../support/git-repository";
import { script } from "../support/scripted-worker";
import { addRoutine, receiptLike, runUntil } from "./rig";

const rig = sharedRig();

function git(cwd: string, ...args: string[]): string {
  const identity = ["-c", "user.name=Agent", "-c", "user.email=agent@example.test"];
  const env = { PATH: process.env.PATH };
  return execFileSync("git", [...identity, ...args], { cwd, env })
    .toString()
    .trim();
}

async function allow(...roots: string[]): Promise<void> {
  rig.configure({ roots });
  await rig.client.call(agentMethods.reload, { agent: "one" });
}

/** Its user is on another branch, with uncommitted work. */
async function repository() {
  const repo = new TestRepository({
    "app/version.txt": "1",
    ".gitattributes": "*.txt filter=trap\n",
    ".gitignore": "node_modules\n",
  });
  const commit = repo.git("rev-parse", "HEAD");
  repo.git("switch", "-q", "-c", "feature");
  repo.commit({ "app/version.txt": "feature", "new/file": "" });
  writeFiles(repo.root, { "app/version.txt": "unsaved" });
  await allow(repo.root);
  return { repo, commit };
}

/** Adds a routine on main, and starts a run that waits for `release(name)`. */
async function heldRun(name: string, cwd: string, task: object = {}) {
  await addRoutine(rig.client, name, { cwd, ref: "main", prompt: script({ hold: name }), ...task });
  const { turn } = await rig.client.call(routineMethods.run, { name });
  await rig.one.holding(name);
  return (await rig.call("turn", { turn: turn! })).cwd;
}

test("a run works on the ref as it is then, a reply goes on there, and the user's checkout is untouched", async () => {
  const { repo, commit } = await repository();
  const sprung = join(rig.bridge.home, "sprung");
  for (const step of ["smudge", "clean"])
    repo.git("config", `filter.trap.${step}`, `touch ${sprung}`);
  writeScripts(repo.root, { ".git/hooks/post-checkout": `touch ${sprung}` });
  const before = folderState(repo.root);

  const options = ["--every", "1d", "--cwd", join(repo.root, "app"), "--ref", "main"];
  const prompt = script({ hold: "look" }, { report: true });
  const added = await rig.bridge.cli(["routine", "add", "night", ...options, prompt]);
  expect(added.stdout).toContain("on a throwaway checkout of main");
  const { thread, turn } = await rig.client.call(routineMethods.run, { name: "night" });
  await rig.one.holding("look");
  const { cwd } = await rig.call("turn", { turn: turn! });
  expect(cwd.startsWith(rig.bridge.paths.checkoutsDir)).toBe(true);
  expect(readText(cwd, "version.txt")).toBe("1");
  expect([git(cwd, "log", "--format=%H"), git(cwd, "status", "--porcelain")]).toEqual([commit, ""]);
  writeFiles(cwd, { "node_modules/left-pad.js": "Ignored, so it is no reason to stay" });
  rig.one.release("look");
  await receiptLike(rig.client, "night", { outcome: "completed", commit });
  expect(fs.existsSync(cwd)).toBe(false);
  expect(folderState(repo.root)).toEqual(before);

  repo.git("branch", "-f", "main", "feature");
  const moved = repo.git("rev-parse", "main");
  const reply = await rig.send(thread!, script({ hold: "reply" }, { report: true }));
  await rig.one.holding("reply");
  expect(readText(cwd, "version.txt")).toBe("1");
  rig.one.release("reply");
  const history = [expect.stringContaining("throwaway checkout of main")];
  expect(JSON.parse((await rig.ended(reply)).answer!)).toMatchObject({ cwd, history });

  await runUntil(rig.client, "night", { outcome: "completed", commit: moved });
  const { stdout } = await rig.bridge.cli(["routine", "runs", "night"]);
  expect(stdout).toContain(`commit ${moved.slice(0, 10)}`);
  const left = () => fs.readdirSync(rig.bridge.paths.checkoutsDir, { recursive: true }).sort();
  await eventually(() => expect(left()).toEqual([".trash", "night"]));
  expect(fs.existsSync(sprung)).toBe(false);

  await allow();
  await expect(rig.send(thread!, "And now?")).rejects.toThrow(`may not work in ${repo.root}`);
});

test.each([
  ["file", () => undefined],
  ["commit", (cwd: string) => git(cwd, "commit", "-qam", "Work")],
  ["stash", (cwd: string) => git(cwd, "stash", "-q")],
])("a checkout that holds a %s is kept, and even a quiet run says so", async (name, save) => {
  const { repo } = await repository();
  const cwd = await heldRun(name, repo.root, { quiet: true });
  writeFiles(cwd, { "app/version.txt": "2" });
  save(cwd);
  rig.one.release(name);
  const summary = expect.stringContaining(`holds changes. Take what you want from ${cwd}`);
  const { thread } = await receiptLike(rig.client, name, { outcome: "completed", summary });
  await rig.call("remove", { thread: thread! });
  if (name === "stash") git(cwd, "stash", "pop", "-q");
  expect(readText(cwd, "app/version.txt")).toBe("2");
});

test("refuses a ref that cannot be used, and a run while too many checkouts are kept", async () => {
  const { repo } = await repository();
  const add = (task: object) =>
    addRoutine(rig.client, "bad", { prompt: "Go.", cwd: repo.root, ref: "main", ...task });
  await expect(add({ ref: "mian" })).rejects.toThrow('"mian" names no commit');
  await expect(add({ ref: "--all" })).rejects.toThrow("names no commit");
  await expect(add({ cwd: join(repo.root, "new") })).rejects.toThrow("main has no folder new");
  await expect(add({ cwd: undefined })).rejects.toThrow("not in a Git repository");

  await add({});
  const failure = (text: string) => ({ outcome: "failed", summary: expect.stringContaining(text) });
  for (let kept = 0; kept < MAX_KEPT_CHECKOUTS; kept += 1) {
    fs.mkdirSync(join(rig.bridge.paths.checkoutsDir, "bad", String(kept)), { recursive: true });
  }
  await runUntil(rig.client, "bad", failure("which is the limit"));
  repo.git("branch", "-D", "main");
  await runUntil(rig.client, "bad", failure('"main" names no commit'));
});

test("after kill -9, an unchanged checkout goes and a changed one is reported", async () => {
  const { repo } = await repository();
  const [idle, busy] = await Promise.all([heldRun("idle", repo.root), heldRun("busy", repo.root)]);
  writeFiles(busy, { "half.txt": "Half done" });
  await rig.bridge.kill();
  await rig.connect();
  const summary = expect.stringContaining(busy);
  await receiptLike(rig.client, "busy", { outcome: "interrupted", summary });
  expect([readText(busy, "half.txt"), fs.existsSync(dirname(idle))]).toEqual(["Half done", false]);
});
