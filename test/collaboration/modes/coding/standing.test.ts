import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { nodeTest } from "../../../support/coding-script";
import { CORRECT_ADD } from "../../../support/modes";
import { lacks } from "../../../support/needs";
import { scratchFolder } from "../../../support/scratch";
import { except, type Turn } from "../../fake-agents";
import { Latch, until } from "../../rig";
import { codingRig, outcomes, startCoding, writing } from "./coding-run";

const RED = nodeTest("was red", "assert.equal(1, 2)");

describe.skipIf(lacks("bwrap"))("whether the tests see the change", () => {
  test("is found out while the reviewers work, and said with the result and its commit", async () => {
    const latch = new Latch();
    const player = writing({ "add.mjs": CORRECT_ADD });
    const { rig } = await startCoding(async (turn: Turn) => {
      if (turn.name === "peer review 1") await latch.wait();
      return player(turn);
    });
    await latch.reached;
    await until(async () => (await rig.call("get")).code.standing);
    latch.open();
    const run = await rig.rest();

    const words =
      "Its tests passed and load the changed code, but no test tells the old from the new.";
    expect(run).toMatchObject({
      status: "completed",
      tested: words,
      code: { standing: { kind: "loaded" } },
    });
    expect((await rig.callCoding("adopt")).tested).toBe(words);
  });

  test("a file that no test loads goes back to the author once, and then needs the user", async () => {
    const broken = { "add.mjs": CORRECT_ADD, "lib/tool.rb": "def broken(\n", "x.test.mjs": "" };
    // A linter in the test script reads every file, which must not pass for a test that loads it.
    const { rig } = await startCoding(writing(broken), {
      files: {
        "lib/tool.rb": "",
        "package.json": '{"scripts": {"test": "eslint . && node --test"}}',
      },
      request: {
        setupCommand:
          "mkdir -p node_modules/.bin && cd node_modules/.bin && echo '! grep -r php lib' > eslint && chmod +x eslint",
      },
    });
    const waiting = await rig.rest();

    expect(waiting).toMatchObject({
      status: "waiting",
      tested: expect.stringMatching(/^NOT TESTED.*lib\/tool.rb/),
    });
    expect(rig.agents.turn("initiator revise 1").prompt).toContain("do not see lib/tool.rb");
    const run = await rig.decide("Q1", "yes");
    expect(run.status).toBe("completed");
    expect(rig.receipt()).toMatchObject({
      tested: waiting.tested,
      standing: { kind: "unseen", unseen: ["lib/tool.rb"] },
    });
  });

  test("no file vouches for its neighbours, and no folder's name excuses source", async () => {
    const loaded = ["a", "b", "c", "d", "e", "f"].map((name) => `src/${name}.mjs`);
    const unloaded = ["src/docs/handler.mjs", "src/spec/parse.mjs", "src/z.mjs"];
    const { rig } = await startCoding(
      writing({
        ...Object.fromEntries([...loaded, ...unloaded].map((path) => [path, "export {};\n"])),
        "add.mjs": loaded.map((path) => `import "./${path}";\n`).join("") + CORRECT_ADD,
        "web/page.spec.mjs": "never run",
      }),
    );
    const waiting = await rig.rest();
    expect(waiting).toMatchObject({ status: "waiting", code: { standing: { unseen: unloaded } } });
    expect(waiting.caveats).toEqual(["The test command never loads web/page.spec.mjs."]);
  });

  test("a commit without the uncommitted work that it was tested on is not called tested", async () => {
    const { rig, repo, start } = await codingRig(
      writing({ "add.mjs": `import "./helper.mjs";\n${CORRECT_ADD}` }),
    );
    writeFileSync(join(repo.root, "helper.mjs"), "");
    await start();
    expect((await rig.rest()).tested).toContain("Its tests passed");
    const { branch, tested } = await rig.callCoding("adopt", { untested: true });
    expect(tested).toMatch(/^NOT TESTED as adopted/);
    const message = repo.git("log", "-1", "--format=%B", branch);
    expect(message.replaceAll("\n", " ")).toContain(tested);
    expect(message).not.toContain("Its tests passed");

    const whole = await rig.callCoding("adopt", { branch: "whole", withUncommitted: true });
    expect(whole.tested).toContain("Its tests passed");
    expect(repo.git("diff", "--name-only", "HEAD", "whole^")).toBe("helper.mjs");
  });

  test("a change to prose completes, and says that the tests do not cover it", async () => {
    const { rig } = await startCoding(writing({ "NOTES.md": "More\n" }));
    const run = await rig.rest();
    expect(run).toMatchObject({
      status: "completed",
      tested: expect.stringContaining("do not cover"),
    });
    expect(outcomes(run, "probe")).toEqual([]);
  });

  test("code that ends the tests early is noticed, and a no keeps it from completing", async () => {
    const { rig } = await startCoding(writing({ "add.mjs": `process.exit(0);\n${CORRECT_ADD}` }));
    const waiting = await rig.rest();
    expect(waiting.ledger[0].text).toMatch(/Fewer tests ran.*adds zero/);
    expect(waiting.verdicts).toEqual([]);
    expect((await rig.decide("Q1", "no")).status).toBe("degraded");
  });

  test("a deleted test, and a pass after a failure, go with the result", async () => {
    const flag = join(scratchFolder(), "calm");
    const files = { "gone.test.mjs": nodeTest("is dropped", "assert.ok(add)") };
    const player = writing({ "add.mjs": CORRECT_ADD, "gone.test.mjs": null });
    const { rig } = await startCoding(
      (turn: Turn) => {
        if (turn.name === "initiator draft 2") writeFileSync(flag, "");
        return player(turn);
      },
      {
        files,
        section: { read_only: [join(flag, "..")] },
        request: { testCommand: `node --test && { test -e gone.test.mjs || test -e ${flag}; }` },
      },
    );
    const run = await rig.rest();

    expect([run.status, ...outcomes(run, "gate")]).toEqual(["completed", "failed", "passed"]);
    expect(run.caveats).toEqual([
      "gone.test.mjs: This test file was deleted.",
      "Fewer tests ran than on the base: 1, and not 2.",
      expect.stringMatching(/failed in run 2 and passed when it was tried again/),
    ]);
    expect((await rig.callCoding("adopt")).caveats).toEqual(run.caveats);
  });
});

describe.skipIf(lacks("bwrap"))("a red base", () => {
  const options = { files: { "red.test.mjs": RED } };

  test("completes with its known failures, once they are accepted", async () => {
    const { rig } = await startCoding(undefined, options);
    expect((await rig.rest()).ledger[0].text).toMatch(/Accept 1 known failure[^]*was red/);
    const run = await rig.decide("Q1", "yes");

    expect(run).toMatchObject({
      status: "completed",
      tested: "Its tests had no new failure, and they fail without the change.",
      caveats: [expect.stringMatching(/^Known failures.*was red/)],
    });
    await rig.expectVerified();
  });

  test("hides no new failure, and its commands can be changed when the run has degraded", async () => {
    const { rig } = await startCoding(
      writing({ "add.mjs": "export const add = () => 7;\n" }),
      options,
    );
    await rig.rest();
    const run = await rig.decide("Q1", "yes");
    expect(run).toMatchObject({ status: "degraded", tested: null });
    expect(run.code.runs.at(-1).tests).toMatchObject({ failed: 2, newlyFailed: 1 });

    await expect(rig.callCoding("setCommands")).rejects.toThrow("changes no command");
    const changed = await rig.callCoding("setCommands", {
      testCommand: "node --test zero.test.mjs",
    });
    expect(changed.status).toBe("degraded");
  });

  test("is not accepted if its failure keeps later tests from running", async () => {
    const request = { testCommand: "node --test && node integration.mjs" };
    const { rig } = await startCoding(undefined, { ...options, request });
    expect((await rig.rest()).ledger[0].text).toContain("cannot be accepted as known");
    expect(await rig.decide("Q1", "yes")).toMatchObject({ status: "degraded", tested: null });
  });

  test("is tried again once it has the grant that it lacked, and no failure is accepted", async () => {
    const request = { testCommand: 'test "$DATABASE" = up && node --test' };
    const { rig, repo } = await startCoding(undefined, { request });
    expect((await rig.rest()).ledger[0].text).toContain("try them again");
    rig.config = { repositories: { [repo.root]: { env: ["PATH", "NOT_IN_THE_DAEMON"] } } };
    await rig.callCoding("setCommands");
    const lacking = await rig.rest();
    expect(lacking.ledger[1].text).toContain("no value for NOT_IN_THE_DAEMON, so");
    expect(lacking.caveats.join()).toContain("no value for NOT_IN_THE_DAEMON, so");
    rig.config = { repositories: { [repo.root]: { env: ["DATABASE=up"] } } };
    await rig.callCoding("setCommands");

    const run = await rig.rest();
    expect(run).toMatchObject({ status: "completed", caveats: [] });
    expect(outcomes(run, "base").at(-1)).toBe("passed");
  });

  test("is left behind by another command, which answers the question", async () => {
    const { rig, repo } = await startCoding(undefined, options);
    await rig.rest();
    const testCommand = "node --test zero.test.mjs $(ls two.test.mjs)";
    await rig.callCoding("setCommands", { testCommand, save: true });
    await expect(rig.callCoding("setCommands", { testCommand: "true" })).rejects.toThrow(
      "Pause it first",
    );

    expect(await rig.rest()).toMatchObject({ status: "completed", caveats: [] });
    expect(rig.config).toEqual({ repositories: { [repo.root]: { setup: "", test: testCommand } } });
  });
});

describe.skipIf(lacks("bwrap"))("the commands", () => {
  test("include named checks, each a line of the gate that must pass", async () => {
    const { rig } = await startCoding(
      except({
        "initiator draft 1": ({ call }) =>
          call("file_write", { path: "NOTES.md", content: "TODO\n" }),
        "initiator draft 2": ({ call }) =>
          call("file_write", { path: "NOTES.md", content: "Done\n" }),
      }),
      { section: { checks: { lint: "! grep TODO NOTES.md" } } },
    );
    const run = await rig.rest();
    expect([run.status, ...outcomes(run, "check")]).toEqual([
      "completed",
      "passed",
      "failed",
      "passed",
    ]);
    expect(rig.agents.turn("initiator draft 2").prompt).toContain('The check "lint" did not pass');
    expect(run.gate.map(({ name }) => name)).toContain("check:lint");
  });

  test("come from an agent where nothing fits, are confirmed before any work, and are saved", async () => {
    const { rig, repo, start } = await codingRig(
      except({
        "initiator scope 1": async ({ call, prompt }) => {
          expect(prompt).toContain("call commands_propose");
          await call("commands_propose", { test: "node check.mjs" });
        },
      }),
      { files: { "check.mjs": 'import "./add.mjs";\n' } },
    );
    repo.commit({ "zero.test.mjs": null });
    await start();
    const waiting = await rig.rest();
    expect(waiting).toMatchObject({ status: "waiting", spent: { turns: 1 }, code: { runs: [] } });
    expect(waiting.ledger[0].text).toContain('test: "node check.mjs"');

    expect(await rig.decide("Q1", "yes")).toMatchObject({ status: "completed", cause: null });
    const next = await rig.callCoding("propose", { repository: repo.root });
    expect(next).toMatchObject({
      testCommand: "node check.mjs",
      testCommandFrom: "from the config",
    });
  });

  test("are asked of the user if the proposal finds no tests and no agent offers any", async () => {
    const files = {
      "package.json": '{"scripts": {"test": "node --test skipped.mjs"}}',
      "skipped.mjs": 'import test from "node:test";\ntest.skip("later");\n',
    };
    const { rig } = await startCoding(undefined, { files });
    expect((await rig.rest()).ledger[0].text).toMatch(
      /no test command \(`npm test` found no tests/,
    );
    await expect(rig.call("decide", { item: "Q1", text: "yes" })).rejects.toThrow("no command");
    await rig.callCoding("setCommands", { testCommand: "node --test" });
    expect((await rig.rest()).status).toBe("completed");
  });
});
