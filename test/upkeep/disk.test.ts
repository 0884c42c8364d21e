import * as fs from "node:fs";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DiskMeter } from "../../daemon/upkeep/disk-meter";
import { eventually, testBridge } from "../support/daemon";
import { writeFiles } from "../support/git-repository";
import { ManualClock } from "../support/manual-clock";

const MB = 2 ** 20;

function filledBridge() {
  const bridge = testBridge();
  const { stateDir, attachmentsDir } = bridge.paths;
  fs.mkdirSync(stateDir, { mode: 0o700 });
  writeFiles(stateDir, {
    "artifacts/a/source/notes.md": randomBytes(MB),
    "worktrees/a/peer/node_modules/big.js": randomBytes(3 * MB),
    "logs/old.log": randomBytes(MB),
  });
  writeFiles(attachmentsDir, { "t/1/photo.png": randomBytes(MB) });
  writeFiles(bridge.home, { "outside/huge": randomBytes(4 * MB) });
  const tree = join(stateDir, "worktrees/a/peer");
  fs.linkSync(join(tree, "node_modules/big.js"), join(tree, "again.js"));
  fs.symlinkSync(join(bridge.home, "outside"), join(tree, "link"));
  return bridge;
}

test("a slow count keeps nobody waiting, takes a linked file once and follows no link", async () => {
  const clock = new ManualClock(7);
  const meter = new DiskMeter(filledBridge().paths, clock);
  const impatient = meter.read();
  clock.hurry(Infinity);
  expect(await impatient).toEqual({ bytes: null, measuredAt: null, measuring: true });

  const { bytes, ...rest } = await meter.read();
  expect(rest).toEqual({ measuredAt: 7, measuring: false });
  const wholeMb = Object.entries(bytes!).map(([part, size]) => [part, Math.floor(size / MB)]);
  expect(Object.fromEntries(wholeMb)).toEqual({
    total: 6,
    database: 0,
    artifacts: 2,
    caches: 0,
    worktrees: 3,
    logs: 1,
    other: 0,
  });
});

test("status shows disk use, with or without a daemon", async () => {
  const bridge = filledBridge();
  const shows = (pattern: RegExp) =>
    eventually(async () => expect((await bridge.cli(["status"])).stdout).toMatch(pattern));
  await shows(/not running.*\nDisk: 6\.\d+ MB \(database 0 B, artifacts 2\.\d+ MB, worktrees 3\./);
  await bridge.connect();
  await shows(/Disk +[\d.]+ MB \(database [\d.]+ [kM]B, artifacts 2\.\d+ MB, worktrees 3\./);
});
