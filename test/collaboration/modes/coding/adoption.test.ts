import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { testBridge } from "../../../support/daemon";
import { readText, writeFiles } from "../../../support/git-repository";
import { lacks } from "../../../support/needs";
import { except, prose } from "../../fake-agents";
import { startCoding } from "./coding-run";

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
    await bridge.json(["adopt", demo.id, "--merge"]);
    expect(readText(code.repository, "median.mjs")).toContain("a - b");

    await bridge.json(["artifact", demo.id]);
    expect((await bridge.json(["verify", demo.dir])).ok).toBe(true);
  });

  test("make one commit of the user's own, and say when the base has moved", async () => {
    const { rig, repo } = await startCoding();
    await rig.rest();
    repo.commit({ "later.txt": "Later" });
    const adoption = await rig.callCoding("adopt", { branch: "fix" });

    expect(adoption.baseMoved).toMatchObject({ newCommits: 1, containsBase: true });
    expect(repo.git("log", "--format=%an: %B", "main..fix")).toMatch(
      /^Test User: Make add\(\) add\n[^]*It subtracted[^]*Approved by one and two \(Agent Bridge \w+\)\.$/,
    );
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
