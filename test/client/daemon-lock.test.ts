import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { acquireLock, lockHolder } from "../../daemon/client/daemon-lock";
import { resolvePaths } from "../../daemon/host/paths";
import { bundleProgram, scratchFolder } from "../support/scratch";

function stateWithLock(content: string) {
  const paths = resolvePaths({ AGENT_BRIDGE_STATE: scratchFolder() });
  mkdirSync(paths.lockDir);
  writeFileSync(join(paths.lockDir, "9"), content);
  return paths;
}

const reusedPid = JSON.stringify({ pid: process.pid, identity: "an earlier process" });

test.each([
  ["whose pid another process now has", reusedPid],
  ["that a power failure left empty", ""],
])("a lock %s is taken over", (_kind, content) => {
  const paths = stateWithLock(content);
  expect(lockHolder(paths)).toBeUndefined();
  expect(acquireLock(paths).acquired).toBe(true);
  expect(acquireLock(paths)).toMatchObject({ acquired: false, holder: { pid: process.pid } });
  expect(readdirSync(paths.lockDir)).toEqual(["10"]);
});

test("of six processes that find a stale lock at once, exactly one gets it", async () => {
  const program = bundleProgram(new URL("lock-contender.ts", import.meta.url));
  const contenders = Array.from({ length: 6 }, () => fork(program, { env: {}, execArgv: [] }));
  onTestFinished(() => contenders.forEach((contender) => contender.kill("SIGKILL")));

  for (let round = 0; round < 60; round++) {
    const { stateDir } = stateWithLock(reusedPid);
    const answers = contenders.map((contender) => once(contender, "message"));
    for (const contender of contenders) contender.send(stateDir);
    expect((await Promise.all(answers)).filter(([acquired]) => acquired)).toHaveLength(1);
  }
});
