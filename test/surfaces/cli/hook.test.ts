import { chmodSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import { NODE_PROJECT } from "../../support/coding-script";
import { PROJECT_ROOT, testBridge } from "../../support/daemon";
import { TestRepository, writeFiles } from "../../support/git-repository";
import { CORRECT_ADD } from "../../support/modes";
import { seatModule } from "../mattermost/seat-module";
import { addAgents } from "./support";

const BUGGY = { "add.mjs": NODE_PROJECT.files["add.mjs"] };
const FIXED = { "add.mjs": `// Adds.\n${CORRECT_ADD}` };
const STOPPED = { exitCode: 1, all: expect.stringContaining("P1 add.mjs:1 high") };

/** A seat that stands in for a user who stages a file while the review runs. */
const stagingDuringTurns = (seat: string, cwd: string) => `
  import { execFileSync } from "node:child_process";
  import play from ${JSON.stringify(seat)};
  export default (...turn) => {
    execFileSync("git", ["add", "add.mjs"], ${JSON.stringify({ cwd })});
    return play(...turn);
  };`;

it("stops a real commit and a real push of a planted bug, and lets the fix through", async () => {
  const bridge = testBridge();
  const module = seatModule(bridge.home);
  const { ant, bee } = addAgents(bridge);
  for (const agent of [ant, bee]) agent.behave({ module });
  const repo = new TestRepository({ "add.mjs": CORRECT_ADD });
  const cwd = repo.root;
  const git = (...args: string[]) =>
    execa("git", args, { cwd, env: bridge.env, extendEnv: false, reject: false, all: true });
  const remote = join(bridge.home, "remote.git");
  repo.git("clone", "-q", "--bare", ".", remote);
  repo.git("remote", "add", "origin", remote);
  repo.git("fetch", "-q");
  repo.git("switch", "-qc", "feature");
  for (const hook of ["pre-commit", "pre-push"]) {
    await bridge.json(["hook", "install", hook, "--depth", "quick", "--goal", "It's $(x)"], {
      cwd,
    });
  }

  // The working file is right, and what is staged is not.
  writeFiles(cwd, BUGGY);
  repo.git("add", "add.mjs");
  writeFiles(cwd, FIXED);
  const stopped = await git("commit", "-m", "Bug");
  expect(stopped).toMatchObject(STOPPED);
  expect(stopped.all).toContain("It's $(x)");
  repo.git("commit", "-qm", "Bug", "--no-verify");
  repo.git("branch", "bug");
  // Only the index that Git makes for -a has the fix.
  expect(await git("commit", "-am", "Fix")).toMatchObject({
    exitCode: 0,
    all: expect.stringContaining("It covers the staged changes"),
  });

  repo.git("switch", "-qc", "late");
  writeFiles(cwd, { "notes.txt": "Fine", ...BUGGY });
  repo.git("add", "notes.txt");
  writeFiles(bridge.home, { "staging.mjs": stagingDuringTurns(module, cwd) });
  bee.behave({ module: join(bridge.home, "staging.mjs") });
  expect(await git("commit", "-m", "Notes")).toMatchObject(STOPPED);
  bee.behave({ module });
  repo.git("reset", "-q", "--hard");

  repo.git("switch", "-q", "main");
  repo.git("tag", "v1");
  expect(await git("push", "origin", "v1", "bug")).toMatchObject(STOPPED);
  expect(await git("push", "origin", "v1", "feature")).toMatchObject({
    exitCode: 0,
    all: expect.stringContaining("closed A1: It is fixed."),
  });
  expect(repo.git("ls-remote", "origin")).not.toContain("bug");
  expect(await git("push", "origin", ":feature")).toMatchObject({ exitCode: 0 });
  expect((await bridge.cli(["hook", "run", "pre-push"], { cwd })).stderr).toContain(
    "nothing was reviewed",
  );

  // A hook that was written for 0.1.0 also reviews what is pushed.
  await bridge.json(["hook", "uninstall"], { cwd });
  const own = `node "${PROJECT_ROOT}/dist/cli.js" new --mode review --depth quick --fail-on high`;
  writeFiles(cwd, { ".git/hooks/pre-push": `#!/bin/sh\n${own}\n` });
  chmodSync(join(cwd, ".git/hooks/pre-push"), 0o755);
  expect(await git("push", "origin", "bug")).toMatchObject(STOPPED);
});
