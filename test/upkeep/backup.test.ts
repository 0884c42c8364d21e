import * as fs from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { collaborationMethods as runs } from "../../daemon/protocol/collaboration-api";
import { conversationMethods as threads } from "../../daemon/protocol/conversation-api";
import { daemonMethods } from "../../daemon/protocol/daemon-api";
import { upkeepMethods } from "../../daemon/protocol/upkeep-api";
import { eventually, PROJECT_ROOT, type TestBridge, testBridge } from "../support/daemon";
import { folderState, readText, writeFiles } from "../support/git-repository";
import { lacks, pathOf } from "../support/needs";
import { isRunning } from "../support/processes";
import { HELD_REPORT, script, ScriptedAgent } from "../support/scripted-worker";

const ARCHIVE = "agent-bridge-backup.tar.gz";

/** Runs the commands under a heading of docs/daemon.md. */
async function follow(heading: string, bridge: TestBridge, node = process.execPath) {
  const page = readText(PROJECT_ROOT, "docs/daemon.md");
  const commands = new RegExp(`## ${heading}\n\n\`\`\`sh\n([^\`]+)`).exec(page)![1];
  const launcher = `#!/bin/sh\nexec "${node}" "${PROJECT_ROOT}/dist/cli.js" "$@"\n`;
  fs.writeFileSync(join(bridge.bin, "agent-bridge"), launcher, { mode: 0o755 });
  const { stdout, stderr } = await execa("sh", ["-ec", commands], {
    env: bridge.env,
    extendEnv: false,
  });
  expect(stderr).toBe("");
  return stdout;
}

function machine() {
  const bridge = testBridge();
  const agent = new ScriptedAgent(join(bridge.home, "ant"), HELD_REPORT);
  bridge.writeConfig({ agents: { ant: agent.section() } });
  return { bridge, agent };
}

async function until(bridge: TestBridge, id: string, status: string) {
  const client = await bridge.connect();
  return eventually(async () => {
    const run = await client.call(runs.summary, { id });
    expect(run.status).toBe(status);
    return run;
  });
}

/** A completed run, a paused one with a source, and a thread with a file each way. */
async function fill({ bridge, agent }: ReturnType<typeof machine>) {
  const client = await bridge.connect();
  writeFiles(bridge.home, { "notes.md": "The sky is blue.", "photo.txt": "A photo" });
  const done = await client.call(runs.demo, {});
  const paused = await client.call(runs.start, {
    goal: "What colour is the sky?",
    sources: [join(bridge.home, "notes.md")],
    initiator: { agent: "ant" },
    peer: { agent: "ant" },
  });
  await agent.waitFor("turn");
  await client.call(runs.pause, { id: paused.id });
  const { id: turn } = await client.call(threads.send, {
    thread: "files",
    text: script({ artifact: "list.txt", content: "A list" }),
    attachments: [{ path: join(bridge.home, "photo.txt") }],
  });
  await eventually(async () => {
    expect((await client.call(threads.turn, { turn })).status).toBe("completed");
  });
  await until(bridge, done.id, "completed");
  return { done: done.id, paused: paused.id, turn };
}

async function expectRestored(
  { bridge, agent }: ReturnType<typeof machine>,
  { done, paused, turn }: Awaited<ReturnType<typeof fill>>,
) {
  const client = await bridge.connect();
  const { collaborations } = await client.call(runs.list, {});
  expect(collaborations.map(({ id, status }) => [id, status])).toEqual([
    [paused, "paused"],
    [done, "completed"],
  ]);
  expect((await bridge.json(["verify", collaborations[1].dir])).ok).toBe(true);

  const { attachments, artifacts } = await client.call(threads.turn, { turn });
  const files = [...attachments, ...artifacts].map(({ path }) => path);
  expect(files.filter((path) => !path.startsWith(bridge.home))).toEqual([]);
  expect(files.map((path) => fs.readFileSync(path, "utf8"))).toEqual(["A photo", "A list"]);

  agent.release("analysis");
  await client.call(runs.continue, { id: paused });
  const { dir } = await until(bridge, paused, "completed");
  expect(readText(dir, "source/notes.md")).toBe("The sky is blue.");
}

function carry(from: TestBridge, to: TestBridge): void {
  fs.copyFileSync(join(from.home, ARCHIVE), join(to.home, ARCHIVE));
}

test("a backup of a busy daemon restores into another home, and leaves that daemon alone", async () => {
  const [old, fresh] = [machine(), machine()];
  const work = await fill(old);
  const client = await old.bridge.connect();
  const busy = script({ spawn: true }, { hold: "busy" });
  await client.call(threads.send, { thread: "busy", text: busy });
  const { runtimePid } = await old.agent.spawned();

  expect(await follow("Back up", old.bridge)).toMatch(/leaves out:[^]*worktrees[^]*\.env/);
  const file = join(old.bridge.home, ARCHIVE);
  expect(fs.statSync(file).mode & 0o777).toBe(0o600);
  const { stdout: names } = await execa("tar", ["-tzf", file]);
  expect(names).not.toMatch(/token|\.env|daemon\.log/);

  const written = fs.readFileSync(file);
  const backUp = (file: string) => client.call(upkeepMethods.backup, { file });
  await expect(backUp(file)).rejects.toThrow("already exists");
  await expect(backUp(join(old.bridge.home, "no/such.tar.gz"))).rejects.toThrow("no folder");
  await expect(backUp("relative.tar.gz")).rejects.toThrow("absolute");
  expect(fs.readFileSync(file).equals(written)).toBe(true);
  const leftovers = [old.bridge.home, old.bridge.paths.stateDir].flatMap((dir) =>
    fs.readdirSync(dir),
  );
  expect(leftovers.filter((name) => /partial|in-progress/.test(name))).toEqual([]);
  expect((await old.bridge.cli(["restore", file])).stderr).toContain("The daemon is running");

  carry(old.bridge, fresh.bridge);
  await follow("Restore", fresh.bridge);
  await expectRestored(fresh, work);
  expect(isRunning(runtimePid)).toBe(true);
});

test("a restore over later work sets that aside with its stale log, unless the archive is bad", async () => {
  const home = machine();
  const { bridge } = home;
  const work = await fill(home);
  await follow("Back up", bridge);
  await until(bridge, (await (await bridge.connect()).call(runs.demo, {})).id, "completed");
  await bridge.kill();
  // On node:sqlite the kill has left a real one.
  const wal = `${bridge.paths.database}-wal`;
  if (!fs.existsSync(wal)) fs.writeFileSync(wal, "Changes to the database that is replaced");

  const whole = fs.readFileSync(join(bridge.home, ARCHIVE));
  writeFiles(bridge.home, { "cut.tar.gz": whole.subarray(0, whole.length - 200) });
  await execa("tar", ["-czf", "other.tar.gz", "notes.md"], { cwd: bridge.home });
  const state = () => folderState(bridge.paths.stateDir, /^(lock|logs|versions|agents)/);
  const before = state();
  for (const name of ["cut.tar.gz", "other.tar.gz"]) {
    expect((await bridge.cli(["restore", name])).stderr).toMatch(/cannot be restored.*Nothing was/);
  }
  expect(state()).toEqual(before);

  const replaced = /replaced is in (.*)/.exec(await follow("Restore", bridge))![1];
  expect(fs.readdirSync(replaced)).toEqual(
    expect.arrayContaining(["bridge.sqlite", "bridge.sqlite-wal", "artifacts"]),
  );
  await expectRestored(home, work);
});

describe.skipIf(lacks("other-node"))("with a second Node", () => {
  test("a backup goes to the other engine, and back over the log that a crash left", async () => {
    const [here, there] = [machine(), machine()];
    const engineOf = async ({ bridge }: typeof here) =>
      (await (await bridge.connect()).call(daemonMethods.status, {})).engine;
    const work = await fill(here);
    await follow("Back up", here.bridge);
    carry(here.bridge, there.bridge);
    await follow("Restore", there.bridge, pathOf("other-node"));
    expect(await engineOf(there)).not.toBe(await engineOf(here));

    fs.rmSync(join(there.bridge.home, ARCHIVE));
    await follow("Back up", there.bridge, pathOf("other-node"));
    await expectRestored(there, work);

    // Whichever ran node:sqlite has now left a real log. It is put in the way of the restore.
    await Promise.all([here.bridge.kill(), there.bridge.kill()]);
    const [ownLog, otherLog] = [here, there].map(({ bridge }) => `${bridge.paths.database}-wal`);
    if (!fs.existsSync(ownLog)) fs.copyFileSync(otherLog, ownLog);
    expect(fs.statSync(ownLog).size).toBeGreaterThan(0);
    carry(there.bridge, here.bridge);
    await follow("Restore", here.bridge);
    await expectRestored(here, work);
  });
});
