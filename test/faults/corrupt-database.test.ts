// On the engine of the Node that runs it. CI runs it on Node 20 and on Node 22.
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { ownRig, type Rig } from "../conversations/rig";
import { lacks } from "../support/needs";

const PAGE_BYTES = 4096;
/** Far enough in to hold a table that a conversation does not write to, so no log has a newer copy. */
const MIDDLE_PAGE = 30;

const DAMAGE: Record<string, (good: Buffer) => Buffer> = {
  "a wiped header": (good) => Buffer.from(good).fill(0, 0, 100),
  "a garbled middle page": (good) =>
    Buffer.from(good).fill(0xa5, MIDDLE_PAGE * PAGE_BYTES, (MIDDLE_PAGE + 1) * PAGE_BYTES),
  "its second half gone": (good) => good.subarray(0, good.length / 2),
  "its last bytes gone": (good) => good.subarray(0, -3),
  "nothing left": () => Buffer.alloc(0),
};

async function stoppedAfterOneTurn(): Promise<Rig> {
  const rig = await ownRig();
  await rig.ask("kept", "First");
  await rig.bridge.stop();
  return rig;
}

async function expectRefusedUntouched({ bridge }: Rig, damage: string, advice: string) {
  const { database } = bridge.paths;
  const contents = () =>
    [database, `${database}-wal`].map((file) =>
      existsSync(file) ? readFileSync(file, "base64") : "",
    );
  const before = contents();
  const { stdout } = await bridge.cli(["start", "--json"]);
  const error = { code: "bad_state_folder", message: expect.stringContaining(advice) };
  expect.soft(JSON.parse(stdout), damage).toEqual({ error });
  await bridge.stop();
  expect.soft(contents().join() === before.join(), `${damage}: untouched`).toBe(true);
}

async function expectAnswers(rig: Rig, answers: string[]): Promise<void> {
  await rig.connect();
  const { turns } = await rig.call("get", { thread: "kept" });
  expect(turns.map(({ answer }) => answer)).toEqual(answers);
}

test("the daemon refuses a damaged database, leaves it as it is, and takes the good one back", async () => {
  const rig = await stoppedAfterOneTurn();
  const { database } = rig.bridge.paths;
  const good = readFileSync(database);
  for (const [name, damage] of Object.entries(DAMAGE)) {
    writeFileSync(database, damage(good));
    await expectRefusedUntouched(rig, name, "Restore a backup");
  }
  writeFileSync(database, good);
  await expectAnswers(rig, ["First"]);
});

describe.skipIf(lacks("node:sqlite"))("beside the log that a crash left", () => {
  test("neither is written to or deleted, and the log still serves the good database", async () => {
    const rig = await stoppedAfterOneTurn();
    const { database } = rig.bridge.paths;
    await (await rig.connect()).ask("kept", "Only in the log");
    await rig.bridge.kill();
    const [good, log] = [readFileSync(database), readFileSync(`${database}-wal`)];

    for (const name of ["a garbled middle page", "its second half gone", "nothing left"]) {
      writeFileSync(database, DAMAGE[name](good));
      writeFileSync(`${database}-wal`, log);
      await expectRefusedUntouched(rig, name, "Restore a backup");
    }
    rmSync(database);
    writeFileSync(`${database}-wal`, log);
    await expectRefusedUntouched(rig, "no database", "Put the database back");

    writeFileSync(database, good);
    await expectAnswers(rig, ["First", "Only in the log"]);
  });
});
