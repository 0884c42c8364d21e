import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { BRIDGE, Git } from "./git/git";

export const CODING_DEMO_GOAL =
  "Scripted demo: median() gives wrong answers for some lists. Fix it, and add regression tests.";

const FILES = {
  "median.mjs": `export function median(numbers) {
  const sorted = [...numbers].sort();
  return sorted[Math.floor(sorted.length / 2)];
}
`,
  "median.test.mjs": `import assert from "node:assert/strict";
import { test } from "node:test";
import { median } from "./median.mjs";

test("finds the middle of three numbers", () => {
  assert.equal(median([3, 1, 2]), 2);
});
`,
};

/** The small, faulty project that the scripted workers in workers/demo/ know how to fix. */
export async function createDemoRepository(dir: string): Promise<string> {
  await mkdir(dir, { recursive: true });
  for (const [name, content] of Object.entries(FILES)) await writeFile(join(dir, name), content);
  const config = [`user.name=${BRIDGE.name}`, `user.email=${BRIDGE.email}`];
  const git = new Git(dir, { config });
  await git.text(["init", "--quiet", "--initial-branch=main"]);
  await git.text(["add", "."]);
  await git.text(["commit", "--quiet", "--message=Add median"]);
  // So that the result can be adopted by someone whom Git does not know yet.
  await git.text(["config", "user.name", BRIDGE.name]);
  await git.text(["config", "user.email", BRIDGE.email]);
  return dir;
}
