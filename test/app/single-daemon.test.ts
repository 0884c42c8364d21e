import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { daemonMethods } from "../../daemon/protocol/daemon-api";
import { eventually, PROJECT_ROOT, testBridge, type TestBridge } from "../support/daemon";
import { lacks, locate, pathOf } from "../support/needs";
import { isRunning, processesOf } from "../support/processes";

async function status(bridge: TestBridge) {
  return (await bridge.connect()).call(daemonMethods.status, {});
}

function expectOnly(bridge: TestBridge, pid: number) {
  return eventually(() => expect(processesOf(bridge.home)).toMatchObject([{ pid }]));
}

test("ten starters at once, after a kill -9, all reach one new daemon", async () => {
  const bridge = testBridge();
  const killed = await status(bridge);
  await bridge.kill();
  expect(existsSync(bridge.paths.socket)).toBe(true);

  const statuses = await Promise.all(Array.from({ length: 10 }, () => status(bridge)));
  const pids = [...new Set(statuses.map(({ pid }) => pid))];
  expect(pids).toEqual([bridge.daemonPid()]);
  expect(pids).not.toContain(killed.pid);
  await expectOnly(bridge, pids[0]);
});

test("a process that has the dead daemon's pid is neither waited for nor signalled", async () => {
  const bridge = testBridge();
  await bridge.connect();
  await bridge.kill();
  const stranger = execa("/bin/sleep", ["600"], { extendEnv: false, reject: false });
  for (const file of [bridge.paths.daemonFile, join(bridge.paths.lockDir, "1")]) {
    const record = JSON.parse(readFileSync(file, "utf8"));
    writeFileSync(file, JSON.stringify({ ...record, pid: stranger.pid }));
  }

  await bridge.stop();
  expect((await status(bridge)).pid).not.toBe(stranger.pid);
  stranger.kill("SIGUSR1");
  expect((await stranger).signal).toBe("SIGUSR1");
});

test("a daemon whose state folder is deleted ends, and leaves the next one alone", async () => {
  const bridge = testBridge();
  const orphan = await status(bridge);
  rmSync(bridge.paths.stateDir, { recursive: true, maxRetries: 3 });
  const next = await status(bridge);

  await eventually(() => expect(isRunning(orphan.pid)).toBe(false));
  expect((await status(bridge)).pid).toBe(next.pid);
});

describe.skipIf(lacks("node:sqlite", "other-node"))("on two versions of Node", () => {
  test("of ten daemons started at once on a new folder, nine leave", async () => {
    const bridge = testBridge();
    const nodes = [process.execPath, pathOf("other-node")];
    const refusals: string[] = [];
    for (let index = 0; index < 10; index++) {
      const options = { env: bridge.env, extendEnv: false, reject: false };
      const daemon = execa(nodes[index % 2], [join(PROJECT_ROOT, "dist/daemon.js")], options);
      void daemon.then(({ stderr }) => refusals.push(stderr));
    }

    await eventually(() => expect(refusals).toHaveLength(9));
    const { pid } = await status(bridge);
    for (const refusal of refusals) expect(refusal).toContain(`(pid ${pid}) already serves`);
    await expectOnly(bridge, pid);
  });

  test("an older Node launches the one that served the folder, or refuses if that is gone", async () => {
    const bridge = testBridge();
    const node = locate("other-node");
    expect(await status(bridge)).toMatchObject({ engine: "node:sqlite" });
    await bridge.kill();
    expect(await bridge.json(["start"], { node })).toMatchObject({ node: process.versions.node });

    await bridge.kill();
    writeFileSync(bridge.paths.nodeFile, join(bridge.home, "uninstalled", "node"));
    const refused = await bridge.cli(["start"], { node });
    expect(refused.exitCode).not.toBe(0);
    expect(refused.stderr).toContain("bridge.sqlite-wal holds changes");
  });
});
