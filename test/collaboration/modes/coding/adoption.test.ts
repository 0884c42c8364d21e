import { existsSync } from "node:fs";
import { beforeEach, describe, expect, test } from "vitest";
import { adoptionWarnings } from "../../../../daemon/present/coding-wording";
import { nodeTest } from "../../../support/coding-script";
import { testBridge } from "../../../support/daemon";
import { emptyHome } from "../../../repository/git/fixture";
import { startForge } from "../../../support/forge";
import { readText, writeFiles } from "../../../support/git-repository";
import { lacks } from "../../../support/needs";
import { submit } from "../../../support/report-script";
import { except, only, prose, type Turn } from "../../fake-agents";
import { codingRig, startCoding } from "./coding-run";

beforeEach(emptyHome);

const minusTest = (call: string) => nodeTest("subtracts", `assert.equal(${call}, 2)`);

describe.skipIf(lacks("bwrap"))("adopt and clean", () => {
  test("take the demo's result to a branch, a patch and a merge, and the receipt still verifies", async () => {
    const bridge = testBridge();
    const demo = await bridge.json(["demo", "--mode", "collaborative_coding"]);
    expect(demo).toMatchObject({ status: "completed", scripted: true, verification: { ok: true } });
    const { code } = await bridge.json(["collaboration", demo.id]);
    const gateRuns = code.runs.filter(({ purpose }) => purpose === "gate");
    expect(gateRuns.map(({ outcome }) => outcome)).toEqual(["failed", "passed"]);

    expect(await bridge.json(["adopt", demo.id])).toMatchObject({
      branch: `agent-bridge/${demo.id}`,
      approved: true,
    });
    expect(readText(code.repository, "median.mjs")).not.toContain("a - b");

    const { stdout } = await bridge.cli(["clean", "--adopted", "--dry-run"]);
    expect(stdout).toContain(`Would remove ${demo.id}`);
    expect((await bridge.json(["clean", "--adopted"])).runs).toMatchObject([
      { id: demo.id, outcome: "removed", kept: [{ commit: code.commit }] },
    ]);
    expect((await bridge.json(["clean", demo.id])).kept).toEqual([]);
    expect(existsSync(code.worktrees[0].path)).toBe(false);
    await bridge.json(["adopt", demo.id, "--patch", "fix.patch"]);
    expect(readText(bridge.home, "fix.patch")).toContain("+  const sorted");
    expect((await bridge.cli(["diff", demo.id, "median.mjs"])).stdout).toContain("+  const sorted");
    await bridge.json(["adopt", demo.id, "--merge"]);
    expect(readText(code.repository, "median.mjs")).toContain("a - b");

    await bridge.json(["artifact", demo.id]);
    expect((await bridge.json(["verify", demo.dir])).ok).toBe(true);
  });

  test("test a branch that has moved before they move it, and the pair brings the change up to date", async () => {
    const mend = ({ call }: Turn) =>
      call("file_write", { path: "minus.test.mjs", content: minusTest("add(3, -1)") });
    const { rig, repo, start } = await codingRig(
      except({
        "initiator revise": only(async (turn) => {
          await mend(turn);
          await submit(turn);
        }),
      }),
    );
    await start({ depth: "quick" });
    const { id } = await rig.rest();
    await expect(rig.start({ from: id, update: true })).rejects.toThrow("has not moved");
    const head = repo.commit({ "minus.test.mjs": minusTest("add(3, 1)") }, "test: subtract");
    await expect(rig.callCoding("adopt", { as: "merge" })).rejects.toThrow(
      /does not pass on the commit for main, and passes without the change[^]*"update"/,
    );
    expect([repo.git("rev-parse", "HEAD"), repo.git("status", "-s")]).toEqual([head, ""]);
    expect(adoptionWarnings(await rig.callCoding("adopt"))).toEqual([
      expect.stringContaining("1 commit past the base"),
    ]);

    await rig.start({ from: id, update: true, goal: undefined, depth: undefined });
    expect(await rig.rest()).toMatchObject({ status: "completed", spent: { turns: 2 } });
    expect(rig.agents.turn("initiator revise 1").prompt).toContain("test: subtract");
    const later = repo.commit({ "later.txt": "Later" });
    const { tested } = await rig.callCoding("adopt", { as: "merge" });
    expect(tested).toContain("They ran again on the files of this commit: passed, 3 tests");
    expect(repo.git("log", "--format=%an: %B", `${later}..`)).toBe(
      `Test User: Make add() add\n\nAgent-Bridge: ${rig.id}, approved by one and two`,
    );

    await rig.callCoding("adopt", { undo: true });
    expect([repo.git("rev-parse", "HEAD"), repo.git("status", "-s")]).toEqual([later, ""]);
  });

  test.skipIf(lacks("gh"))("push only for a pull request, which the real gh opens", async () => {
    const { rig, repo, start } = await codingRig();
    const { environment, pulls, branches } = await startForge(repo);
    const open = (more = {}) =>
      rig.callCoding("adopt", { pullRequest: true, environment, ...more });
    repo.commit({ "mine.txt": "Not pushed" });
    await start({ depth: "quick" });
    await rig.rest();
    writeFiles(repo.root, { ".git/agent-bridge/pre-push": "" });
    await expect(open({ branch: "early" })).rejects.toThrow(/1 unpushed commit.*pre-push hook/);
    writeFiles(repo.root, { ".git/agent-bridge": null });
    await expect(open({ environment: { ...environment, GH_TOKEN: "stale" } })).rejects.toThrow(
      /gh cannot see this repository[^]*Nothing was changed or pushed/,
    );
    await expect(open({ branch: "develop" })).rejects.toThrow("has another branch of that name");
    const { branch } = await rig.callCoding("adopt", { environment });
    expect(branches()).toEqual({ develop: "A change", main: "A change" });

    const { pullRequest } = await open();
    expect(pullRequest).toMatch(/\/pull\/1$/);
    expect((await open()).pullRequest).toBe(pullRequest);
    expect(branches()[branch]).toBe("Make add() add");
    expect(pulls).toMatchObject([
      { baseRefName: "main", headRefName: branch, title: "Make add() add" },
    ]);
    expect(pulls[0].body).toMatch(/Its tests passed[^]*approvals passed[^]*It subtracted/);
    expect(pulls[0].body).not.toContain("FAILED");
    await expect(rig.callCoding("adopt", { undo: true })).rejects.toThrow("has been pushed");

    await rig.callCoding("adopt", { as: "merge" });
    await expect(open({ branch: "main" })).rejects.toThrow("Only a branch that was made");
    expect(branches().main).toBe("A change");
  });

  test("need to be told about a result that was not approved, and keep unsaved work", async () => {
    const { rig, repo } = await startCoding(except({ "peer review": () => prose("I approve.") }));
    const { code } = await rig.rest();
    await expect(rig.callCoding("adopt")).rejects.toThrow(/is degraded.*"allowUnapproved"/);
    await expect(rig.callCoding("clean")).rejects.toThrow(/Cancel it first/);

    const { branch, approved } = await rig.callCoding("adopt", { allowUnapproved: true });
    expect(approved).toBe(false);
    expect(repo.git("log", "-1", "--format=%B", branch)).toContain("NOT approved");

    writeFiles(code.worktrees[1].path, { "idea.txt": "Unsaved" });
    await rig.call("cancel");
    const { kept } = await rig.callCoding("clean");
    expect(repo.git("show", `${kept.at(-1).ref}:idea.txt`)).toBe("Unsaved");
    expect((await rig.callCoding("changes")).files).toHaveLength(2);
  });
});
