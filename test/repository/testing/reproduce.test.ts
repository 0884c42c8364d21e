import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { placeOfWords } from "../../../daemon/repository/testing/reproduce";

test.each([
  ['console.log("a BUG")', true],
  ['throw new Error("a BUG")', true],
  ['console.log(JSON.stringify({ found: "BUG" }))', true],
  ['console.log("a BUG"', false],
  ['missing(); console.log("a BUG")', false],
])("whether the script %s shows its words", (script, isShown) => {
  const { stdout, stderr } = spawnSync(process.execPath, ["-e", script], { encoding: "utf8" });
  const steps = { command: `node -e ${JSON.stringify(script)}`, files: [], expect: "BUG" };

  expect(stdout + stderr).toContain("BUG");
  expect(placeOfWords(stdout + stderr, steps) !== -1).toBe(isShown);
});
