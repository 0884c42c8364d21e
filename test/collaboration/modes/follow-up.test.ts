import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { adoptionWarnings } from "../../../daemon/present/coding-wording";
import { paths } from "../../repository/git/fixture";
import { CORRECT_ADD } from "../../support/modes";
import { NODE_PROJECT } from "../../support/coding-script";
import { readText } from "../../support/git-repository";
import { lacks } from "../../support/needs";
import { reportText } from "../../support/report-script";
import { codingRig, startCoding } from "./coding/coding-run";
import { except, prose, type Turn } from "../fake-agents";
import { openRig, startRun } from "../rig";
import { reviewRig } from "./review/review-run";

describe("a follow-up of a report", () => {
  test("starts from its result and record, takes three turns, and leaves it as it was", async () => {
    const rig = await openRig(
      except({
        "initiator revise": ({ call }) =>
          call("draft_patch", {
            base_version: 1,
            reason: "Title",
            edits: [{ old_text: "# Report", new_text: "# Sky" }],
          }),
      }),
    );
    const first = await rig.start({
      sources: rig.put({ "notes.txt": "Notes" }),
      initiator: { agent: "two", model: "big" },
    });
    await rig.rest();
    await rig.start({ from: first.id.slice(0, 6), goal: "Give it a title" });
    const run = await rig.rest();

    expect(run).toMatchObject({
      status: "completed",
      follows: first.id,
      agents: first.agents,
      spent: { turns: 3 },
    });
    expect(rig.read("final.md")).toBe(reportText().replace("Report", "Sky"));
    const { prompt, order } = rig.agents.turn("initiator revise 1");
    for (const known of [
      "What colour is the sky?",
      "Give it a title",
      "I find it dark.",
      "Evidence E1",
      "notes.txt",
      reportText(),
    ]) {
      expect(prompt).toContain(known);
    }
    expect(order.session.model).toBe("big");
    await rig.expectVerified();
    expect((await rig.call("artifact", { id: first.id })).content).toBe(reportText());
  });

  test("inherits no approval", async () => {
    const rig = await startRun();
    await rig.rest();
    rig.agents.player = except({ "peer review": () => prose("As before.") });
    await rig.start({ from: rig.id });
    expect(await rig.rest()).toMatchObject({ status: "degraded", verdicts: [] });
    await expect(rig.start({ from: rig.id })).rejects.toThrow(/is degraded. Only a completed one/);
  });
});

describe.skipIf(lacks("bwrap"))("a follow-up in code", () => {
  const note = ({ call, name }: Turn) => call("file_write", { path: "NOTES.md", content: name });

  test("extends the approved change, unless that was adopted, and asks again about set-up", async () => {
    const addDependency = ({ call }: Turn) =>
      call("file_write", { path: "package.json", content: '{"dependencies":{"pad":"1"}}' });
    const player = except({ "initiator draft 1": addDependency, "initiator revise": note });
    const { rig, repo, start } = await codingRig(player, {
      files: { "package.json": "{}", "web/AGENTS.md": "Use tabs." },
      section: { test: "node --test", setup: "true" },
    });
    await start({ repository: join(repo.root, "web") });
    await rig.rest();
    await rig.callCoding("adopt", { allowUnapproved: true });
    const first = await rig.decide("Q1", "yes");

    await rig.start({ from: first.id, goal: "Also note it" });
    expect((await rig.rest()).cause.message).toMatch(/Q2.*changed the dependencies/);
    const second = await rig.decide("Q2", "no");
    expect(second).toMatchObject({
      status: "completed",
      spent: { turns: 3 },
      code: { base: first.code.base },
    });
    expect(paths(second.code.files)).toEqual([
      "NOTES.md",
      "add.mjs",
      "package.json",
      "two.test.mjs",
    ]);
    expect(rig.agents.turn("initiator revise 1").prompt).toContain("Use tabs.");
  });

  test("builds on a change that is applied and committed, and warns of no uncommitted work", async () => {
    const player = except({ "initiator revise": note });
    const { rig, repo } = await startCoding(player);
    const first = await rig.rest();
    await rig.callCoding("adopt", { as: "apply" });
    repo.commit({});
    await rig.start({ from: first.id, goal: "Also note it" });
    const second = await rig.rest();

    expect(second.code.base).toBe(repo.git("rev-parse", "HEAD"));
    expect(paths(second.code.files)).toEqual(["NOTES.md"]);
    const adoption = await rig.callCoding("adopt", { as: "merge" });
    expect([second.caveats, adoptionWarnings(adoption)]).toEqual([[], []]);
    expect(adoption.tested).toMatch(/^Its tests passed/);
    expect((await rig.callCoding("adopt", { id: first.id, as: "apply" })).alreadyThere).toBe(true);
  });

  test("from a review fixes its findings, on top of the changes that were uncommitted", async () => {
    const { rig, repo, review } = await reviewRig();
    const { id: from } = await review();
    await rig.rest();
    await expect(rig.start({ from, goal: undefined, findings: ["P9"] })).rejects.toThrow(
      /no finding "P9". It lists: P1/,
    );
    rig.agents.player = except({
      "initiator revise": ({ call }) =>
        call("draft_write", {
          base_version: 0,
          reason: "Fix",
          content: "# Fix add\n\n## Summary\n\nIt adds.\n",
        }),
    });
    await rig.start({ from, goal: undefined });
    const run = await rig.rest();

    expect(run).toMatchObject({
      status: "completed",
      mode: "collaborative_coding",
      spent: { turns: 3 },
    });
    expect(rig.agents.turn("initiator revise 1").prompt).toContain("add() subtracts");
    expect(readText(repo.root, "add.mjs")).toBe(NODE_PROJECT.files["add.mjs"]);
    expect(repo.git("for-each-ref", "refs/agent-bridge")).toBe("");
    expect(adoptionWarnings(await rig.callCoding("adopt", { as: "apply" }))).toEqual([
      expect.stringContaining("on top of your uncommitted work"),
    ]);
    expect(readText(repo.root, "add.mjs")).toBe(CORRECT_ADD);
    expect((await rig.callCoding("adopt", { as: "apply" })).alreadyThere).toBe(true);
  });
});
