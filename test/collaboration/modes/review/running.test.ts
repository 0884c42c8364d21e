import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { DESCRIPTION, NODE_PROJECT, runCommand } from "../../../support/coding-script";
import { folderState, TestRepository, writeFiles } from "../../../support/git-repository";
import { lacks } from "../../../support/needs";
import { APPROVAL, approve, submit } from "../../../support/report-script";
import { PLANTED_BUG, REPRODUCTION } from "../../../support/review-script";
import { except, only, prose, type Turn } from "../../fake-agents";
import { until } from "../../rig";
import { reviewRig } from "./review-run";

const QUICK = { depth: "quick" };
const NOTHING_RUN = expect.stringMatching(/^Nothing was run/);

/** The author of a quick review lists the planted bug, with its reproduction. */
async function reproduceBug({ call }: Turn) {
  await call("finding_add", { ...PLANTED_BUG, reproduction: REPRODUCTION });
  await call("draft_submit", APPROVAL);
  return prose("");
}

describe.skipIf(lacks("bwrap"))("a review", () => {
  test("takes four turns, in which the same findings are merged in one step and numbered", async () => {
    const list = (severities: string[], caveat: string) => async (turn: Turn) => {
      for (const severity of severities) {
        const reproduction = turn.isInitiator && severity === "high" ? REPRODUCTION : undefined;
        await turn.call("finding_add", {
          ...PLANTED_BUG,
          title: `A *${severity}* one`,
          severity,
          reproduction,
        });
      }
      await turn.call("analysis_submit", { text: "I read it.", caveats: [caveat] });
      return prose("");
    };
    const { rig, review } = await reviewRig(
      except({
        "initiator analysis": list(["low", "high"], "I did not read the docs."),
        "peer analysis": list(["low", "medium", "high"], "Windows was not tried."),
        "initiator draft": only(async ({ call }) => {
          const pairs = [
            { mine: "A1", peers: "B1" },
            { mine: "A2", peers: "B3" },
          ];
          await call("finding_merge", { pairs });
          await call("finding_judge", { id: "B2", stance: "agree", reason: "It is so." });
          await call("finding_amend", { id: "B2", text: "It gives -1, and not -2." });
          await call("draft_submit", { overview: "It breaks add().", ...APPROVAL });
        }),
      }),
    );
    await review({ depth: undefined });
    const run = await rig.rest();

    expect(run).toMatchObject({ status: "completed", depth: "standard", spent: { turns: 4 } });
    expect(run.findings).toMatchObject([
      { id: "P1", severity: "high", foundByBoth: true, reproduction: { output: "sum -1" } },
      { id: "P2", severity: "medium", text: "It gives -1, and not -2.", reproduction: null },
      { id: "P3", severity: "low", foundByBoth: true, standing: "agreed" },
    ]);
    expect(rig.read("final.md")).toMatch(
      /3 findings: 1 high, 1 medium, 1 low. 1 reproduced, 2 by reading.[^]*> It breaks add[^]*### P1. A \\\*high\\\* one\n\n`add.mjs:1` \(high, reproduced, found by both\)[^]*sum -1[^]*\(medium, by reading\)[^]*caveats[^]*Windows was not/,
    );
    expect(run.caveats).toContain("A reviewer's caveat: I did not read the docs.");
    expect(run.caveats).not.toContainEqual(NOTHING_RUN);
    expect(run.challenge).toMatch(
      /caught P2, which the first had missed, found P1, P3 as well and added 1 caveat/,
    );
    await rig.expectVerified();
  });

  test("has its author judge what the challenger adds, in one more turn", async () => {
    const { rig, review } = await reviewRig(
      except({
        "peer review": ({ call }) => call("finding_add", { ...PLANTED_BUG, severity: "critical" }),
      }),
    );
    await review(QUICK);
    expect(await rig.rest()).toMatchObject({
      status: "completed",
      spent: { turns: 3 },
      findings: [
        { id: "P1", item: "B1", standing: "agreed" },
        { id: "P2", item: "A1", standing: "agreed" },
      ],
      caveats: [NOTHING_RUN],
    });
  });

  test("says what the challenger corrected, and lists a caveat that both have once", async () => {
    const { rig, review } = await reviewRig(
      except({
        "initiator draft": only(async ({ call }) => {
          await call("finding_add", PLANTED_BUG);
          await call("draft_submit", { ...APPROVAL, caveats: ["Only Linux."] });
        }),
        "peer review 1": only(async (turn) => {
          await turn.call("finding_judge", {
            id: "A1",
            stance: "agree",
            reason: "Rare.",
            severity: "low",
          });
          await approve(turn, { caveats: ["Just Linux."] });
        }),
        "initiator revise": only(async ({ call }) => {
          await call("finding_merge", { pairs: [{ mine: "U1", peers: "U2" }] });
          await call("draft_submit", APPROVAL);
        }),
      }),
    );
    await review(QUICK);
    expect(await rig.rest()).toMatchObject({
      status: "completed",
      challenge: expect.stringContaining("corrected P1 and added 1 caveat"),
      caveats: ["A reviewer's caveat: Just Linux.", NOTHING_RUN],
    });
  });

  test("gives each seat a scratch copy, and records only what a clean copy shows", async () => {
    const answers: string[] = [];
    const { rig, repo, review } = await reviewRig(
      except({
        "initiator draft": async (turn) => {
          const add = async (changes: object) => {
            const reproduction = { ...REPRODUCTION, ...changes };
            answers.push(await turn.call("finding_add", { ...PLANTED_BUG, reproduction }));
          };
          answers.push(await runCommand(turn.call, "echo planted > mine.txt; cat add.mjs"));
          await add({ command: "cat mine.txt", expect: "planted" });
          await add({ command: "cat mine.txt", expect: "sum 7", files: [{ path: "mine.txt" }] });
          await add({ files: [{ path: "./add.mjs", content: "" }] });
          await add({ command: "echo >> add.mjs; echo sum -1" });
          return reproduceBug(turn);
        },
        "peer review": async ({ call }) => void answers.push(await runCommand(call, "ls mine.txt")),
      }),
    );
    const before = folderState(repo.root, /^\.git\/objects/);
    await review(QUICK);
    const run = await rig.rest();

    expect(answers).toEqual([
      expect.stringMatching(/^Exit code 0[^]*a - b/),
      expect.stringMatching(/^Nothing was recorded[^]*lacks "planted"[^]*No such file/),
      expect.stringMatching(/^Nothing was recorded[^]*lacks "sum 7"[^]*planted/),
      expect.stringMatching(/may only add files/),
      expect.stringMatching(/^Nothing was recorded.*it changed add.mjs/),
      expect.stringMatching(/No such file/),
    ]);
    expect(run).toMatchObject({
      spent: { turns: 2 },
      findings: [{ reproduction: { exitCode: 0 } }],
    });
    expect(folderState(repo.root, /^\.git\/objects/)).toEqual(before);
    await until(() => !existsSync(join(rig.stateDir, "snapshots", rig.id)));
  });

  test("is fixed by a run that goes back to its author while the reproduction shows the fault", async () => {
    const { rig, review } = await reviewRig(
      except({
        "initiator draft": reproduceBug,
        "initiator revise 1": only(async (turn) => {
          await turn.call("file_write", { path: "NOTES.md", content: "It adds.\n" });
          await submit(turn, DESCRIPTION);
        }),
      }),
    );
    await review(QUICK);
    await rig.rest();
    await rig.start({ from: rig.id, goal: undefined, depth: undefined });
    const fix = await rig.rest();

    expect(rig.agents.turn("initiator revise 2").prompt).toMatch(
      /shows it[^]*sum -1[^]*not come out clean/,
    );
    expect(fix).toMatchObject({ status: "completed", depth: "quick", spent: { turns: 3 } });
    expect(fix.tested).toMatch(/fail without the change. No longer reproduced: P1.$/);
  });

  describe("installs the dependencies", () => {
    async function installing(prepare: (repo: TestRepository) => void, request: object = {}) {
      const repo = new TestRepository(NODE_PROJECT.files);
      prepare(repo);
      let found = "";
      const { rig, review } = await reviewRig(
        except({
          "initiator draft": async ({ call }) => {
            found = await runCommand(call, "cat node_modules/made; echo $TOKEN");
          },
        }),
        repo,
      );
      const section = {
        setup: "mkdir -p node_modules; echo installed > node_modules/made",
        env: ["TOKEN=dummy"],
      };
      rig.config = { repositories: { [repo.root]: section } };
      await review({ ...QUICK, ...request });
      const { caveats } = await rig.rest();
      return { rig, repo, found, caveats };
    }

    function othersBranch(repo: TestRepository) {
      repo.git("switch", "-qc", "theirs");
      repo.commit({ "b.txt": "b" });
      // As after a fetch: this checkout's log does not say that it made the commit.
      repo.git("reflog", "delete", "HEAD@{0}", "theirs@{0}");
    }

    test("for the user's own code, without the uncommitted work, which may be anyone's", async () => {
      const { rig, repo, found, caveats } = await installing((repo) =>
        writeFiles(repo.root, { "b.txt": "b" }),
      );
      expect([found, caveats]).toEqual([expect.stringMatching(/installed\ndummy/), []]);
      const { runs } = rig.receipt();
      const online = runs.filter(({ grants }) => grants.network).map(({ commit }) => commit);
      expect(online).toEqual([repo.git("rev-parse", "HEAD")]);
    });

    test("not for an uncommitted change to them", async () => {
      const { caveats } = await installing((repo) =>
        writeFiles(repo.root, { "go.mod": "module a" }),
      );
      expect(caveats).toEqual([expect.stringMatching(/not installed.*someone else's code/)]);
    });

    test("not before the agents read, and not at all if they run nothing", async () => {
      const { rig, review } = await reviewRig();
      await review({ ...QUICK, setupCommand: "sleep 1000" });
      expect(await rig.rest()).toMatchObject({ status: "completed", caveats: [NOTHING_RUN] });
    });

    test("not for someone else's, which gets no grant either, and nor does its fix", async () => {
      const { rig, found, caveats } = await installing(othersBranch);
      expect(found).toMatch(/not installed.*\n.*No such file.*\n\n$/);
      expect(caveats).toEqual([expect.stringMatching(/not installed.*someone else's code/)]);
      const { runs } = rig.receipt();
      expect(runs.map(({ grants }) => grants.network)).toEqual([false]);
      await expect(rig.start({ from: rig.id })).rejects.toThrow(/someone else's.*setupCommand/);
    });

    test("for someone else's if the user names the command, and goes on if that fails", async () => {
      const { found, caveats } = await installing(othersBranch, { setupCommand: "exit 9" });
      expect(found).toMatch(/No such file/);
      expect(caveats).toEqual([expect.stringMatching(/not installed.*exited with 9/)]);
    });
  });
});

test("without a sandbox, a review goes on and says that nothing was run", async () => {
  const { rig, review } = await reviewRig();
  rig.sandbox.check = () => Promise.reject(new Error("No sandbox."));
  await review(QUICK);

  expect(await rig.rest()).toMatchObject({
    status: "completed",
    caveats: [expect.stringMatching(/^Nothing was run.*no working sandbox/)],
  });
  const { tools } = rig.agents.turns[0].order.session;
  expect(tools.map(({ name }) => name)).not.toContain("command_run");
});
