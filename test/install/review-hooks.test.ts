import { chmodSync, existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { resolvePaths } from "../../daemon/host/paths";
import { ReviewHooks } from "../../daemon/install/hooks/review-hooks";
import { type Hook, HOOKS } from "../../daemon/protocol/setup-api";
import { emptyHome } from "../repository/git/fixture";
import { folderState, readText, TestRepository, writeFiles } from "../support/git-repository";
import { scratchFolder } from "../support/scratch";

beforeEach(emptyHome);

/** Each script of it notes its name and its input, and fails if a file of that name exists. */
function project() {
  const repo = new TestRepository({ a: "1" });
  const home = scratchFolder();
  const env = { HOME: home, PATH: process.env.PATH, LEFTHOOK_BIN: join(home, "lefthook") };
  const script = (name: string) =>
    `#!/bin/sh\necho ${name} $(cut -d' ' -f3) >> "${home}/log"\n[ ! -f "${home}/${name}" ]\n`;
  const addProgram = (root: string, path: string, text: string) => {
    writeFiles(root, { [path]: text });
    chmodSync(join(root, path), 0o755);
  };
  const open = () => ReviewHooks.open(repo.root, env);
  repo.git("init", "-q", "--bare", "--template=", join(home, "remote"));
  return {
    ...{ repo, home, script, addProgram, open },
    async install(hook: Hook) {
      await (await open()).install(hook, resolvePaths(env), []);
      writeFiles(repo.root, { [`.git/agent-bridge/${hook}`]: script("review") });
    },
    /** What ran, and whether Git went on. */
    ran(...args: string[]) {
      writeFiles(home, { log: "" });
      let end = "done";
      try {
        repo.git(...args);
      } catch {
        end = "stopped";
      }
      return (readText(home, "log") + end).replaceAll("\n", ", ");
    },
  };
}

const COMMIT = ["commit", "--allow-empty", "-m", "More"];

test("runs after the user's own hooks, gives both what is pushed, and goes without a trace", async () => {
  const { repo, home, script, addProgram, install, ran, open } = project();
  for (const name of ["pre-push", "commit-msg"]) {
    addProgram(repo.root, `.git/hooks/${name}`, script(name));
  }
  const push = ["push", join(home, "remote"), "main"];
  const before = folderState(repo.root);
  await install("pre-push");
  await install("pre-push");

  writeFiles(home, { "pre-push": "", review: "" });
  expect(ran(...push)).toBe("pre-push refs/heads/main, stopped");
  writeFiles(home, { "pre-push": null });
  expect(ran(...push)).toBe("pre-push refs/heads/main, review refs/heads/main, stopped");
  await (await open()).uninstall(HOOKS);
  expect(folderState(repo.root)).toEqual(before);

  await install("pre-push");
  expect(ran(...COMMIT)).toBe("commit-msg, done");
});

test("outlasts a manager that sets core.hooksPath, in another worktree and after a move too", async () => {
  const { repo, home, script, addProgram, install, ran } = project();
  addProgram(repo.root, "hooks/pre-commit", script("tracked"));
  repo.commit({});
  await install("pre-commit");
  repo.git("config", "core.hooksPath", "hooks");
  expect(ran(...COMMIT)).toBe("tracked, review, done");
  expect(repo.git("status", "--porcelain")).toBe("");

  repo.git("worktree", "add", "-q", join(home, "second"));
  expect(ran("-C", join(home, "second"), ...COMMIT)).toBe("tracked, review, done");
  renameSync(repo.root, join(home, "moved"));
  Object.assign(repo, { root: join(home, "moved") });
  expect(ran(...COMMIT)).toBe("tracked, review, done");
});

test("says so, and changes nothing, if Git would not reach the review", async () => {
  const { repo, install, open } = project();
  await install("pre-push");
  repo.git("config", "extensions.worktreeConfig", "true");
  repo.git("config", "--worktree", "core.hooksPath", "elsewhere");
  await expect(install("pre-commit")).rejects.toThrow(/elsewhere.*hook run pre-commit/);
  expect((await (await open()).status()).hooks).toEqual([
    { name: "pre-push", state: "bypassed" },
    { name: "pre-commit", state: "absent" },
  ]);
});

/** As lefthook, it writes its hook anew, with the `rc` that its settings extend to. */
const LEFTHOOK = `#!/usr/bin/env node
const fs = require("fs");
const ours = /\\S*agent-bridge\\S*/.exec(fs.readFileSync("lefthook-local.yml", "utf8"));
const rc = (ours && /^rc: '(.*)'/.exec(fs.readFileSync(ours[0], "utf8"))?.[1]) || "./own-rc";
const hook = "#!/bin/sh\\n[ -f " + rc + " ] && . " + rc + "\\n./jobs\\n";
if (process.argv[2] === "dump") console.log(JSON.stringify({ rc }));
else fs.writeFileSync(".git/hooks/pre-commit", hook, { mode: 0o755 });
`;

test("joins lefthook through its personal settings, which keep all that the user wrote", async () => {
  const { repo, home, script, addProgram, install, ran, open } = project();
  const personal = "# Mine\nrc: ./own-rc\n";
  repo.commit({ "lefthook.yml": "{}\n" });
  writeFiles(repo.root, { "lefthook-local.yml": personal, "own-rc": script("rc") });
  addProgram(repo.root, "jobs", script("jobs"));
  addProgram(repo.root, ".git/hooks/pre-commit", "");
  await expect(install("pre-commit")).rejects.toThrow(/uses lefthook/);
  expect(existsSync(join(repo.root, ".git/agent-bridge"))).toBe(false);

  addProgram(home, "lefthook", LEFTHOOK);
  await install("pre-commit");
  await install("pre-commit");
  expect(ran(...COMMIT)).toBe("rc, jobs, review, done");
  await (await open()).uninstall(HOOKS);
  expect(ran(...COMMIT)).toBe("rc, jobs, done");
  expect(readText(repo.root, "lefthook-local.yml")).toBe(personal);

  repo.commit({});
  await expect(install("pre-commit")).rejects.toThrow(/is tracked/);
  expect(repo.git("status", "--porcelain")).toBe("");
});
