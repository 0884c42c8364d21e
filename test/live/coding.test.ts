import { execaSync } from "execa";
import { expect, it } from "vitest";
import { NODE_PROJECT } from "../support/coding-script";
import { TestRepository, writeFiles } from "../support/git-repository";
import { expectApproved, json } from "./live-bridge";

const GOAL = "add(1, 2) does not give 3. Fix it, and add a regression test.";

it("Codex and Claude Code fix a bug, and the adopted commit passes a test that they never saw", async () => {
  const repo = new TestRepository(NODE_PROJECT.files);
  const coding = ["--mode", "collaborative_coding", "--repository", repo.root];
  const { id } = await expectApproved("--goal", GOAL, ...coding);

  await json("adopt", id, "--merge");
  writeFiles(repo.root, { "unseen.test.mjs": NODE_PROJECT.regressionTest.content });
  expect(execaSync(process.execPath, ["--test"], { cwd: repo.root }).exitCode).toBe(0);
});
