import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { evaluateGate } from "../../../../daemon/collaboration/engine/gate/gate";
import { verifyFolder } from "../../../../daemon/collaboration/modes/modes";
import { paths } from "../../../repository/git/fixture";
import {
  DESCRIPTION,
  fixBug,
  nodeTest,
  playCoding,
  runCommand,
} from "../../../support/coding-script";
import { TestRepository } from "../../../support/git-repository";
import { lacks } from "../../../support/needs";
import { except, only, prose, type Turn } from "../../fake-agents";
import { Latch, until } from "../../rig";
import { codingRig, outcomes, startCoding } from "./coding-run";

async function submitAsItIs({ call, draftVersion }: Turn) {
  const content = DESCRIPTION;
  if (draftVersion === 0) await call("draft_write", { base_version: 0, content, reason: "Fix" });
  await call("draft_submit", {});
  return prose("The tests pass, trust me.");
}

describe.skipIf(lacks("bwrap"))("the gate of a coding run", () => {
  test("passes a commit that both approved and the daemon tested, in ten turns", async () => {
    const { rig, repo, start } = await codingRig(undefined, {
      files: { "AGENTS.md": "Use tabs." },
    });
    const before = repo.usersState();
    await start();
    const run = await rig.rest();

    expect(run).toMatchObject({ status: "completed", spent: { turns: 10 } });
    expect(paths(run.code.files)).toEqual(["add.mjs", "two.test.mjs"]);
    expect(repo.git("log", "--format=%an", `main..${run.code.commit}`)).toBe("two\none");
    expect(repo.usersState()).toEqual(before);
    for (const seat of ["initiator", "peer"]) {
      expect(rig.agents.turn(`${seat} scope 1`).prompt).toContain("Use tabs.");
      expect(rig.agents.turn(`${seat} review 1`).prompt).toMatch(
        /\+export const add[^]*\+test\("adds two/,
      );
    }
    expect(rig.agents.turns[0].order).toMatchObject({
      timeoutMs: 1_800_000,
      session: { web: false },
    });
    expect(run.budget.timeMs).toBe(14_400_000);

    const receipt = rig.receipt();
    expect(receipt.candidate.code.commit).toBe(run.code.commit);
    expect(receipt.runs).toMatchObject([
      { purpose: "base", outcome: "passed" },
      { purpose: "gate", outcome: "passed", commit: run.code.commit, sandbox: "bubblewrap" },
      { purpose: "probe", outcome: "failed", name: "the change undone" },
    ]);
    expect(receipt.tested).toBe("Its tests passed, and they fail without the change.");
    await rig.expectVerified();
    const elsewhere = await verifyFolder(rig.path(), {
      stateDir: rig.stateDir,
      repository: new TestRepository({ a: "b" }).root,
    });
    expect(elsewhere.checks.filter(({ passed }) => !passed)).toMatchObject([{ name: "commit" }]);
  });

  test("is not passed by two approvals if the tests failed", async () => {
    const latch = new Latch();
    const { rig } = await startCoding(
      except({ "peer review 1": () => latch.wait(), "initiator revise": () => prose("") }),
    );
    await latch.reached;
    await until(async () => (await rig.call("get")).code.standing);
    // No review starts with failing tests, so the result is changed behind the coordinator's back.
    await rig.store.write(() =>
      rig.store.run("UPDATE command_runs SET outcome = 'failed', step = 99 WHERE purpose = 'gate'"),
    );
    rig.config = { sessions: { coding_agent_timeout_ms: 1 } };
    latch.open();
    const run = await rig.rest();

    expect(run.verdicts.map(({ verdict }) => verdict)).toEqual(["approve", "approve"]);
    expect(run.status).toBe("degraded");
    const failing = evaluateGate((rig.service as any).runStore.read(rig.id).state).filter(
      ({ passed }) => !passed,
    );
    expect(failing.map(({ name }) => name)).toEqual(["tests"]);
    expect(existsSync(rig.path("final.md"))).toBe(false);
  });

  test("sends failing tests back with their output, and spends no review on them", async () => {
    const { rig } = await startCoding(except({ "initiator draft": submitAsItIs }));
    const run = await rig.rest();

    expect(run).toMatchObject({ status: "degraded", cause: { code: "no_progress" }, verdicts: [] });
    expect(rig.agents.turn("initiator draft 2").prompt).toMatch(
      /not ok \d+ - adds two[^]*fresh checkout, failed/,
    );
  });

  test("tests a fresh checkout, without the ignored file that made the tests pass", async () => {
    let inWorktree = "";
    const { rig } = await startCoding(
      except({
        "initiator draft 1": async (turn) => {
          const add =
            'import fs from "node:fs";\nexport const add = eval(fs.readFileSync("add.local", "utf8"));\n';
          await turn.call("file_write", { path: "add.local", content: "(a, b) => a + b" });
          await turn.call("file_write", { path: "add.mjs", content: add });
          inWorktree = await runCommand(turn.call, "node --test");
        },
        "initiator draft": () => prose(""),
      }),
    );
    const run = await rig.rest();

    expect(inWorktree).toMatch(/^Exit code 0/);
    expect([run.status, ...outcomes(run, "gate")]).toEqual(["degraded", "failed"]);
  });

  test("does not pass a run that found no tests, and points out the deleted ones", async () => {
    const content = nodeTest("adds", "assert.equal(add(2, 2), 4)");
    const { rig } = await startCoding(
      except({
        "initiator draft 1": ({ call }) => call("file_delete", { path: "zero.test.mjs" }),
        "peer draft": () => prose("Nothing to add."),
        "initiator draft 2": async (turn) => {
          expect(turn.prompt).toContain("found no tests");
          await turn.call("file_write", {
            path: "lib/other.test.mjs",
            content: `${"// Padding.\n".repeat(40)}${content.replace("./", "../")}`,
          });
        },
      }),
    );
    const run = await rig.rest();

    expect([run.status, ...outcomes(run, "gate")]).toEqual(["completed", "no_tests", "passed"]);
    expect(rig.agents.turn("peer review 1").prompt).toMatch(
      /Look hard at these.*\n- "zero.test.mjs"/,
    );
    const { notices } = rig.receipt().candidate.code;
    expect(notices).toMatchObject([{ kind: "tests_removed", path: "zero.test.mjs" }]);
  });

  test("voids the approvals of one commit when a finding leads to another", async () => {
    const { rig } = await startCoding(
      except({
        "peer review 1": only(async ({ call, candidateId }) => {
          const findings = [
            { text: "Say what it does.", blocking: true, file: "add.mjs", line: 1 },
          ];
          await call("review_submit", {
            candidate_id: candidateId,
            verdict: "revise",
            summary: "No",
            findings,
          });
        }),
        "initiator revise 1": async (turn) => {
          await fixBug(turn.call);
          return prose(await playCoding(turn));
        },
        "initiator revise 2": ({ call }) =>
          call("file_edit", { path: "add.mjs", old_text: "export", new_text: "// Adds.\nexport" }),
      }),
    );
    const run = await rig.rest();

    expect(run).toMatchObject({ status: "completed", draftVersion: 1, spent: { rounds: 2 } });
    expect(new Set(run.verdicts.map(({ candidateId }) => candidateId)).size).toBe(2);
    expect(run.ledger[0].anchor).toMatchObject({ line: 1, file: { path: "add.mjs" } });
  });
});
