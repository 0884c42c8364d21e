import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { paths } from "../../../repository/git/fixture";
import { fixBug, playCoding, runCommand } from "../../../support/coding-script";
import { readText, writeFiles } from "../../../support/git-repository";
import { lacks } from "../../../support/needs";
import { except, failed, prose } from "../../fake-agents";
import { Latch, until } from "../../rig";
import { codingRig, outcomes, startCoding } from "./coding-run";

describe.skipIf(lacks("bwrap"))("starting a coding run", () => {
  test("refuses what it cannot do, and leaves out uncommitted work if a base is named", async () => {
    const { rig, repo, start } = await codingRig();
    writeFiles(repo.root, { "unsaved.txt": "Mine" });
    await expect(start({ repository: undefined })).rejects.toThrow(/"repository"/);
    await expect(start({ mode: "report", testCommand: "make" })).rejects.toThrow(
      /"mode" set to "collaborative_coding"/,
    );
    expect((await rig.call("list")).collaborations).toEqual([]);

    await start({ base: "HEAD", budget: { turns: 1 } });
    const { code } = await rig.rest();
    expect(code).toMatchObject({
      testCommand: "node --test",
      testCommandFrom: "proposed from zero.test.mjs",
    });
    expect(() => readText(code.worktrees[0].path, "unsaved.txt")).toThrow();
  });
});

describe.skipIf(lacks("bwrap"))("a turn of a coding run", () => {
  test("reads its peer's work, but writes only its own, and only while drafting", async () => {
    const answers: string[] = [];
    const { rig } = await startCoding(
      except({
        "peer analysis": async ({ call }) => {
          answers.push(await call("file_write", { path: "early.txt", content: "" }));
          answers.push(await call("file_read", { path: "add.mjs", tree: "peer" }));
        },
        "peer draft 1": async ({ call }) => {
          answers.push(await call("diff_read", { tree: "peer" }));
          answers.push(await call("file_read", { path: "add.mjs", tree: "peer" }));
          answers.push(await call("file_write", { path: "../initiator/add.mjs", content: "" }));
          answers.push(await call("file_write", { path: "add.mjs", content: "", tree: "peer" }));
          answers.push(
            await runCommand(call, "echo x > ../initiator/add.mjs; cat ../initiator/add.mjs"),
          );
          answers.push(await call("conflict_resolve", { path: "add.mjs", content: "" }));
        },
      }),
    );
    const run = await rig.rest();

    expect(answers).toEqual([
      expect.stringMatching(/cannot be used in the analysis phase/),
      expect.stringMatching(/sealed/),
      expect.stringContaining("+export const add = (a, b) => a + b;"),
      "1\texport const add = (a, b) => a + b;",
      expect.stringMatching(/outside the worktree/),
      expect.stringMatching(/Unrecognized key: "tree"/),
      expect.stringMatching(/^Exit code 1/),
      expect.stringMatching(/no conflict to resolve/),
    ]);
    expect(readText(run.code.worktrees[0].path, "add.mjs")).toContain("a + b");
  });

  test("outside drafting may experiment: what its commands change is undone", async () => {
    const experiment = ({ call }) =>
      runCommand(call, "echo scratch > try.txt; echo > NOTES.md; rm zero.test.mjs");
    const { rig } = await startCoding(
      except({ "peer analysis": experiment, "initiator review": experiment }),
    );
    const run = await rig.rest();

    expect([run.status, ...outcomes(run, "agent")]).toEqual(["completed", "passed", "passed"]);
    expect(run.caveats, "a run without the web misses no search").toEqual([]);
    expect(paths(run.code.files)).toEqual(["add.mjs", "two.test.mjs"]);
    expect(
      (await rig.callCoding("changes", { from: "initiator", to: "integration" })).files,
    ).toEqual([]);
    const kept = readdirSync(rig.path("runs")).filter((name) => name.endsWith(".patch"));
    expect(kept.map((name) => rig.read(`runs/${name}`).includes("+scratch"))).toEqual([true, true]);
  });

  test("that times out keeps what it wrote and loses its command; the retry is told why", async () => {
    const { rig } = await startCoding(
      except({
        "initiator draft 1": async ({ call }) => {
          await fixBug(call);
          void call("command_run", { command: "echo made > made.txt; sleep 600" });
          await until(async () => (await call("file_list", {})).includes("made.txt"));
          return failed("timeout");
        },
        "initiator draft 2": async ({ call, prompt }) => {
          expect(prompt).toMatch(/did not finish this step.*timeout/);
          expect(await call("file_read", { path: "add.mjs" })).toContain("a + b");
        },
      }),
    );
    const run = await rig.rest();

    expect([run.status, ...outcomes(run, "agent")]).toEqual(["completed", "interrupted"]);
    expect(paths(run.code.files)).toContain("made.txt");
  });

  test("that a restart cuts off keeps its edits, which the user sees live", async () => {
    const latch = new Latch();
    const { rig } = await startCoding(
      except({
        "initiator draft 1": async ({ call }) => {
          await call("file_move", { from: "NOTES.md", to: "docs/NOTES.md" });
          await latch.wait();
        },
      }),
    );
    await latch.reached;
    expect(rig.events.at(-1)).toEqual({ type: "tree_changed", seat: "initiator" });
    const live = await rig.callCoding("changes", { to: "initiator" });
    expect(live.files).toMatchObject([
      { status: "renamed", oldPath: "NOTES.md", path: "docs/NOTES.md" },
    ]);
    const { base64 } = await rig.callCoding("file", {
      commit: live.toCommit,
      path: "docs/NOTES.md",
    });
    expect(atob(base64)).toBe("Changes:\n");

    await rig.restart();
    const run = await rig.rest();
    expect(run.status).toBe("completed");
    expect(paths(run.code.files)).toContain("docs/NOTES.md");
  });

  test("under a split runs beside its peer's, and a conflict stays until it is resolved", async () => {
    const answers: string[] = [];
    const { rig } = await startCoding(async (turn) => {
      const { call, name, seat } = turn;
      if (name === "initiator scope 1") {
        answers.push(await call("work_split", { initiator: ["src"], peer: ["src/a.js"] }));
        await call("work_split", { initiator: ["./add.mjs"], peer: ["two.test.mjs"] });
      }
      if (name.endsWith("draft 1"))
        await call("file_write", { path: "NOTES.md", content: `By the ${seat}\n` });
      if (name === "peer draft 1") answers.push(await fixBug(call));
      if (name === "peer draft 2") {
        answers.push(
          await call("draft_submit", {}),
          await call("conflict_read", { path: "NOTES.md" }),
        );
        answers.push(await call("conflict_resolve", { path: "add.mjs", content: "" }));
        await call("conflict_resolve", { path: "NOTES.md", content: "By both\n" });
        answers.push(await call("file_read", { path: "add.mjs" }));
      }
      return prose(await playCoding(turn));
    });
    const run = await rig.rest();

    expect(answers).toEqual([
      expect.stringMatching(/Both seats would have "src"/),
      expect.stringMatching(/is your peer's/),
      expect.stringMatching(/Not yet[^]*conflict in "NOTES.md"/),
      expect.stringMatching(/^<{7}.*\nBy the initiator\n[^]*By the peer\n>{7}/),
      expect.stringMatching(/not in conflict/),
      expect.stringContaining("a + b"),
    ]);
    expect(run.status).toBe("completed");
    expect(run.code.worktrees.map(({ path }) => readText(path, "NOTES.md"))).toEqual(
      Array(3).fill("By both\n"),
    );
  });
});
