import { existsSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { copyRun } from "../../support/copy-run";
import { startRun } from "../rig";

test("a start rebuilds the newest runs' folders at once, and an old run's a little later", async () => {
  const rig = await startRun();
  await rig.rest();
  const oldResult = rig.path("final.md");
  rig.id = (await copyRun(rig.store, rig.id, 100)).at(-1)!;
  rmSync(oldResult);

  await rig.restart();
  expect([existsSync(rig.path("final.md")), existsSync(oldResult)]).toEqual([true, false]);
  rig.clock.advance(5000);
  expect(existsSync(oldResult)).toBe(true);
});
