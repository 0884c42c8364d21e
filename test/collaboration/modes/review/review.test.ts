import { existsSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { TestRepository, writeFiles } from "../../../support/git-repository";
import { CORRECT_ADD } from "../../../support/modes";
import { askToRevise } from "../../../support/report-script";
import { PLANTED_BUG } from "../../../support/review-script";
import { except, only, prose } from "../../fake-agents";
import { until } from "../../rig";
import { reviewRig } from "./review-run";

const changed = ({ snapshot }: any) =>
  snapshot.files.map(({ status, path }) => `${status} ${path}`);

describe("what a review covers", () => {
  test("is the uncommitted changes, frozen at the start, with the checkout left as it was", async () => {
    let read = "";
    const { rig, repo, review } = await reviewRig(
      except({
        "peer exchange": async ({ call }) => {
          read = await call("file_read", { path: "new/deep/file.txt" });
        },
      }),
    );
    writeFiles(repo.root, {
      "new/deep/file.txt": "New",
      "NOTES.md": null,
      "secret.local": "Ignored",
    });
    repo.git("add", "add.mjs");
    const before = repo.usersState();
    await review();
    expect(repo.usersState()).toEqual(before);
    writeFiles(repo.root, { "new/deep/file.txt": "Changed since" });
    const run = await rig.rest();

    expect(changed(run)).toEqual([
      "deleted NOTES.md",
      "modified add.mjs",
      "added new/deep/file.txt",
    ]);
    expect(read).toBe("1\tNew");
    const { web, tools } = rig.agents.turns[0].order.session;
    expect(web).toBe(false);
    expect(tools.map(({ name }) => name).join()).not.toMatch(/write|edit/);
    await until(() => !existsSync(join(rig.stateDir, "snapshots", rig.id)));
  });

  test("leaves out a file that was taken from the index and is now ignored", async () => {
    const repo = new TestRepository({ ".env": "KEY=old", "kept.txt": "old" });
    repo.git("rm", "--cached", ".env", "kept.txt");
    writeFiles(repo.root, { ".gitignore": ".env", ".env": "KEY=secret", "kept.txt": "new" });
    const { rig, review } = await reviewRig(undefined, repo);
    await review();
    const run = await rig.rest();

    expect(changed(run)).toEqual(["deleted .env", "added .gitignore", "modified kept.txt"]);
    expect(rig.agents.turns[0].prompt).not.toContain("KEY=secret");
  });

  test("is refused, with nothing stored, with a huge untracked file", async () => {
    const repo = new TestRepository({ "a.txt": "a" });
    const { rig, review } = await reviewRig(undefined, repo);
    writeFiles(repo.root, { "dump.bin": "" });
    truncateSync(join(repo.root, "dump.bin"), 101 * 2 ** 20);
    await expect(review()).rejects.toThrow(/nothing to review.*dump.bin \(it is large/);
    repo.git("add", "--intent-to-add", "dump.bin");
    await expect(review()).rejects.toThrow(/100 MiB/);
    expect((await rig.call("list")).collaborations).toEqual([]);
  });
});

describe("the list of a review", () => {
  test("may be empty, which takes four turns", async () => {
    const { rig, repo, review } = await reviewRig();
    writeFiles(repo.root, { "add.mjs": `// Adds.\n${CORRECT_ADD}` });
    await review();
    expect(await rig.rest()).toMatchObject({
      status: "completed",
      findings: [],
      spent: { turns: 4 },
    });
    await rig.expectVerified();
  });

  test("takes only quotations that are in the snapshot, at the line where they really are", async () => {
    const answers: string[] = [];
    const { rig, repo, review } = await reviewRig(
      except({
        "peer analysis": async ({ call }) => {
          const add = async (fields: object) =>
            answers.push(await call("finding_add", { ...PLANTED_BUG, ...fields }));
          await add({ quote: "eval(input)" });
          await add({ file: "missing.mjs" });
          await add({ file: "link", quote: "Outside" });
          await add({ file: "./list.txt", line: 7, quote: "one\n two" });
          await add({ file: "NOTES.md", quote: "Changes:" });
          await add({ file: 'é "odd".txt', quote: "Gone" });
        },
      }),
    );
    writeFiles(repo.root, { 'é "odd".txt': "Gone" });
    repo.git("add", "*.txt");
    repo.git("commit", "-qm", "An odd name");
    writeFiles(repo.root, {
      'é "odd".txt': null,
      "list.txt": "one\ntwo\n\n\n\tone\r\n\ttwo\n",
      "NOTES.md": null,
      "../outside": "Outside",
    });
    symlinkSync(join(repo.root, "../outside"), join(repo.root, "link"));
    await review();
    await rig.rest();

    expect(answers).toEqual([
      expect.stringMatching(/quote is not in "add.mjs"/),
      expect.stringMatching(/missing.mjs/),
      expect.stringMatching(/link/),
      expect.stringMatching(/^Listed as B\d, at list.txt:5/),
      expect.stringMatching(/^Listed as B\d, at NOTES.md:1/),
      expect.stringMatching(/^Listed as B\d, at é "odd".txt:1/),
    ]);
    expect(JSON.parse(rig.read("findings.json"))).toHaveLength(4);
  });

  test("keeps what both stand behind apart from what stays disputed, and drops what is withdrawn", async () => {
    const { rig, review } = await reviewRig(
      except({
        "initiator analysis 1": only(async ({ call }) => {
          for (const text of ["Wrong sign", "Slow", "Unsafe"])
            await call("finding_add", { ...PLANTED_BUG, text });
          await call("analysis_submit", { text: "Three faults." });
        }),
        "peer analysis 1": () => prose("Thinking."),
        "peer analysis 2": async ({ prompt, call }) => {
          expect(prompt + (await call("collaboration_status", {}))).not.toContain("Wrong sign");
        },
        "peer exchange 1": only(async ({ call }) => {
          await call("finding_judge", {
            id: "A1",
            stance: "agree",
            reason: "Yes",
            severity: "medium",
          });
          await call("finding_judge", {
            id: "A2",
            stance: "dispute",
            reason: "It is one operation.",
          });
          await call("finding_judge", {
            id: "A3",
            stance: "dispute",
            reason: "No input reaches it.",
          });
          expect(await call("finding_withdraw", { id: "A3", reason: "No" })).toMatch(/your peer's/);
        }),
        "initiator exchange 1": async ({ call }) => {
          expect(
            await call("finding_judge", { id: "A3", stance: "agree", reason: "Mine" }),
          ).toMatch(/is yours/);
          await call("finding_withdraw", { id: "A2", reason: "True." });
          await call("item_respond", { id: "A3", text: "The API passes input to it." });
        },
      }),
    );
    await review();
    const run = await rig.rest();

    expect(run.status).toBe("completed");
    expect(run.findings).toMatchObject([
      {
        id: "P1",
        item: "A3",
        severity: "high",
        standing: "disputed",
        objection: "No input reaches it.",
      },
      { id: "P2", item: "A1", severity: "medium", standing: "agreed", file: "add.mjs", line: 1 },
    ]);
    expect(rig.read("final.md")).toMatch(
      /2 findings: 1 high, 1 medium. 2 by reading; 1 disputed[^]*### P1[^]*DISPUTED[^]*No input[^]*### P2/,
    );
    await rig.expectVerified();
  });

  test("lets a finding be defended, however much the other seat has said against it", async () => {
    const { rig, review } = await reviewRig(
      except({
        "peer exchange 1": only(async ({ call }) => {
          await call("finding_judge", { id: "A1", stance: "dispute", reason: "It is meant." });
          for (const text of ["Nobody calls it.", "The tests pass."])
            await call("item_respond", { id: "A1", text });
        }),
        "initiator exchange": ({ call }) =>
          call("item_respond", { id: "A1", text: "It gives -1." }),
      }),
    );
    await review();
    expect(await rig.rest()).toMatchObject({
      status: "completed",
      findings: [{ id: "P1", standing: "disputed" }],
    });
  });

  test("is not approved while a finding is unjudged", async () => {
    const { rig, review } = await reviewRig(except({ "peer exchange": () => prose("I approve.") }));
    await review();
    expect(await rig.rest()).toMatchObject({
      status: "degraded",
      cause: { code: "no_progress" },
      verdicts: [],
    });
    expect(rig.read("best-effort.md")).toMatch(
      /NOT approved[^]*### P1[^]*not judged by the other agent/,
    );
  });

  test("goes back to both seats when one finds it wanting, and is then approved anew", async () => {
    const { rig, review } = await reviewRig(
      except({
        "peer review 1": only((turn) => askToRevise(turn, "The missing test is not listed.")),
        "peer exchange 2": ({ call }) =>
          call("finding_add", { ...PLANTED_BUG, severity: "low", text: "No test" }),
      }),
    );
    await review();
    const run = await rig.rest();

    expect(run).toMatchObject({ status: "completed", draftVersion: 2, spent: { rounds: 2 } });
    expect(run.findings.map(({ standing }) => standing)).toEqual(["agreed", "agreed"]);
  });
});
