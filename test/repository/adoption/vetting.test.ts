import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { findHooks } from "../../../daemon/repository/adoption/hook-files";
import { Vetting, type VettingOrder } from "../../../daemon/repository/adoption/vetting";
import type { Step } from "../../../daemon/repository/adoption/work";
import { type FileMap, readText, writeFiles, writeScripts } from "../../support/git-repository";
import { lacks } from "../../support/needs";
import { scratchFolder } from "../../support/scratch";
import { emptyHome } from "../git/fixture";
import { shellParts } from "../sandbox/fixture";
import { adopt, APPLY, lines, MERGE, project } from "./fixture";

beforeEach(emptyHome);

const script = (text: string) => `#!/bin/sh\n${text}\n`;

/** Its test command is `sh test.sh`. */
async function projectWith(files: FileMap) {
  const found = await project({ "test.sh": "", ...files });
  const { repo, store, stateDir } = found;

  async function merge(
    result: Step,
    message: string = MERGE.message,
    more?: Partial<VettingOrder>,
  ) {
    const vetting = new Vetting({
      store,
      stateDir,
      ...shellParts("sh test.sh"),
      dir: join(stateDir, "vetting"),
      signal: new AbortController().signal,
      tested: { ...result, hasOwnEnvironment: false, acceptsKnownFailures: false, dir: "" },
      runsHooks: true,
      runsTests: true,
      onFailure: [],
      ...more,
    });
    const adopted = await adopt(store, result, { ...MERGE, message }, (each) => vetting.vet(each));
    return { ...adopted, hooks: vetting.hooks, tests: vetting.tests };
  }

  const addHooks = (folder: string, hooks: Record<string, string>) =>
    writeScripts(join(repo.root, folder), hooks);
  return { ...found, merge, addHooks };
}

describe.skipIf(lacks("bwrap", "ssh-keygen"))("the user's commit", () => {
  test("is signed and passes their hooks, and what a hook rewrites is tested and named", async () => {
    const { repo, change, merge, addHooks } = await projectWith({ a: "old\n" });
    const keys = scratchFolder();
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", join(keys, "key")]);
    writeFiles(keys, { signers: `user@example.test ${readText(keys, "key.pub")}` });
    repo.git("config", "commit.gpgSign", "true");
    repo.git("config", "gpg.format", "ssh");
    repo.git("config", "user.signingKey", join(keys, "key"));
    repo.git("config", "gpg.ssh.allowedSignersFile", join(keys, "signers"));
    addHooks(".git/hooks", {
      "pre-commit": `test -z "$HUSKY" && test ! -e ${keys}/key && sed -i s/new/NEW/ a && git add a`,
      "commit-msg":
        'grep -q "^fix: " "$1" || { echo No type; exit 1; }; echo "\nChange-Id: 1" >>"$1"',
      "prepare-commit-msg": 'test "$2" = message && echo "\nTicket: 7" >>"$1"',
      "post-commit": "",
    });
    const run = await change({ a: "new\n" });

    await expect(merge(run, "Mend it")).rejects.toThrow(/commit-msg hook did not pass.\nNo type/);
    expect(repo.git("rev-parse", "HEAD")).toBe(run.base);
    const { hooks, tests, undo } = await merge(run);
    expect(hooks).toEqual({
      ran: ["pre-commit", "prepare-commit-msg", "commit-msg"],
      notRun: ["post-commit"],
      withheld: [],
      rewrote: ["a"],
      rewroteMessage: true,
    });
    expect(tests).toMatchObject([{ outcome: "passed" }]);
    expect(repo.git("log", "-1", "--format=%G? %B")).toBe(
      "G fix: mend it\n\nTicket: 7\n\nChange-Id: 1",
    );
    expect([readText(repo.root, "a"), repo.git("status", "-s")]).toEqual(["NEW\n", ""]);
    expect((await merge({ ...run, placed: [undo!.branch!] })).alreadyThere).toBe(true);

    writeFiles(keys, { key: null });
    const next = await change({ b: "" });
    const unchecked = { runsHooks: false, runsTests: false };
    await expect(merge(next, "", unchecked)).rejects.toThrow("commit.gpgSign is set");
  });

  test("passes no hook that the agents wrote, even once that is in the working files", async () => {
    const { repo, store, change, merge, addHooks } = await projectWith({});
    addHooks("hooks", { "pre-commit": "sh lint.sh && . hooks/local" });
    const head = repo.commit({ "lint.sh": "", ".gitignore": "local" });
    repo.git("config", "core.hooksPath", "hooks");
    const written = ["hooks/commit-msg", "hooks/pre-commit", "lint.sh"];
    const run = await change(
      Object.fromEntries(written.map((path) => [path, script("false")])),
      head,
    );
    await adopt(store, run, APPLY);

    addHooks("hooks", { local: `echo "Can't find lefthook in PATH"` });
    await expect(merge(run)).rejects.toThrow(/pre-commit hook could not run[^]*find lefthook/);
    addHooks("hooks", { local: "" });
    const { hooks, tests } = await merge(run);
    expect(hooks).toMatchObject({ ran: ["pre-commit"], withheld: written, rewrote: [] });
    expect([tests, repo.git("diff", run.base, "HEAD", "--name-only")]).toEqual([
      undefined,
      written.join("\n"),
    ]);
  });

  test("runs hooks that find the checkout from their own path, and read the user's settings", async () => {
    const { repo, change, merge, addHooks } = await projectWith({
      "lint.sh": "echo Linted; false",
    });
    const lint = 'lint="$(dirname "$0")/../../lint.sh"; [ ! -f "$lint" ] || sh "$lint"';
    const strict = '[ "$(git config hooks.strict)$(git config hooks.token)" = yes ] || exit 0';
    addHooks(".git/hooks", { "pre-commit": `${strict}; ${lint}` });
    repo.git("config", "hooks.strict", "yes");
    repo.git("config", "hooks.token", "dummy");
    await expect(merge(await change({ a: "" }))).rejects.toThrow(/did not pass.\nLinted/);
  });

  test("holds back a script that a hook runs, and the hook that another run has applied", async () => {
    const files = { "check.js": "", "src.js": "", "hooks/commit-msg": "" };
    const { repo, store, change, addHooks } = await projectWith(files);
    const own = 'node "$(dirname "$0")/../check.js" src.js';
    addHooks("hooks", { "pre-commit": own });
    const head = repo.commit({});
    repo.git("config", "core.hooksPath", "hooks");
    const other = await change({ "hooks/pre-commit": script("true") }, head);
    const { undo } = await adopt(store, other, APPLY);

    const run = await change({ "check.js": "1", "src.js": "1" }, head);
    const { programs, withheld } = await findHooks(store, run, [undo!.working]);
    expect(String(programs.get("pre-commit")!.content)).toBe(script(own));
    expect(withheld).toMatchObject([{ path: "check.js" }]);
  });

  test("has only those of husky's hooks that the user has filled", async () => {
    const { repo, store, change, addHooks } = await projectWith({ ".husky/commit-msg": "lint" });
    addHooks(".husky/_", { h: "", "pre-commit": ". h", "commit-msg": ". h" });
    repo.git("config", "core.hooksPath", ".husky/_");
    const { programs } = await findHooks(store, await change({ a: "" }));
    expect([...programs.keys()]).toEqual(["commit-msg"]);
  });

  test.each([
    [{ scripts: { lint: "true" } }, ["package.json"]],
    [{ scripts: { lint: "eslint" }, "lint-staged": {} }, ["package.json"]],
    [{ scripts: { lint: "eslint", docs: "make" }, version: "2.0.0" }, []],
  ])("holds back from its hooks, of a change to %j: %j", async (manifest, held) => {
    const before = { "package.json": '{"scripts": {"lint": "eslint"}}' };
    const { store, change, addHooks } = await projectWith(before);
    addHooks(".git/hooks", { "pre-commit": "npm run lint" });
    const { withheld } = await findHooks(
      store,
      await change({ "package.json": JSON.stringify(manifest) }),
    );
    expect(withheld.map(({ path }) => path)).toEqual(held);
  });

  test("is not made if the user commits while it is checked, and keeps what they edit meanwhile", async () => {
    const { repo, store, change } = await project({ a: lines() });
    const run = await change({ a: lines({ 2: "run" }) });
    const meanwhile = (work: () => unknown) =>
      adopt(store, run, MERGE, async (same) => (work(), same));
    await expect(meanwhile(() => repo.commit({ b: "" }))).rejects.toThrow("main moved");
    await meanwhile(() => writeFiles(repo.root, { a: lines({ 4: "mine" }) }));
    expect(readText(repo.root, "a")).toBe(lines({ 2: "run", 4: "mine" }));
  });
});
