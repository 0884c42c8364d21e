import { join } from "node:path";
import { execaNode } from "execa";
import { expect, test } from "vitest";

async function simulate(...args: string[]) {
  const options = { nodeOptions: [], reject: false, all: true };
  const { exitCode, all } = await execaNode(join(import.meta.dirname, "run.mjs"), args, options);
  expect(exitCode, all).toBe(0);
  return all;
}

test(
  "100 seeds keep the invariants, and all their work settles",
  { timeout: 600_000 },
  async () => {
    const output = await simulate("100");
    expect(output).toContain("100 seeds, 0 failed");
    const reached = [
      "daemon crashes before a commit is saved",
      "daemon crashes after a commit is saved",
      "reloads",
      "turns completed",
      "messages delivered",
    ];
    for (const outcome of reached) expect(output).toMatch(new RegExp(`\\d\\d ${outcome}$`, "m"));
    for (const depth of ["quick", "standard", "thorough"]) {
      expect(output).toMatch(new RegExp(`\\d ${depth} runs completed$`, "m"));
    }
  },
);

test("a seed happens the same way in every process", async () => {
  const digest = async () => /Digest of all traces: (\w+)/.exec(await simulate("6"))[1];
  expect(await digest()).toBe(await digest());
});
