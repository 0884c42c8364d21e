import { describe, expect, test } from "vitest";
import { paths } from "../../../repository/git/fixture";
import { DESCRIPTION, fixBug, nodeTest, playCoding } from "../../../support/coding-script";
import { lacks } from "../../../support/needs";
import { approve, submit } from "../../../support/report-script";
import { except, only, type Turn } from "../../fake-agents";
import { outcomes, startCoding } from "./coding-run";

const QUICK = { request: { depth: "quick" } };
const BIG_TEST = { path: "big.test.mjs", content: nodeTest("big", "assert.equal(add(5, 5), 10)") };

describe.skipIf(lacks("bwrap"))("a short coding run", () => {
  test("takes four turns by default, and undoes the challenger's experiments", async () => {
    const { rig } = await startCoding(
      except({ "peer review": ({ call }) => call("file_write", BIG_TEST) }),
      { request: { depth: undefined } },
    );
    const run = await rig.rest();

    expect(run).toMatchObject({ status: "completed", depth: "standard", spent: { turns: 4 } });
    expect(run.tested).toBe("Its tests passed, and they fail without the change.");
    expect(paths(run.code.files)).toEqual(["add.mjs", "two.test.mjs"]);
    await rig.expectVerified();
  });

  test("tests the edits that the challenger keeps, and shows them to the author", async () => {
    const { rig } = await startCoding(
      except({
        "peer review": only(async (turn) => {
          await turn.call("file_write", BIG_TEST);
          await approve(turn, { keep_edits: true });
        }),
        "initiator revise": only(submit),
      }),
      QUICK,
    );
    const run = await rig.rest();

    expect(run).toMatchObject({ status: "completed", spent: { turns: 3 } });
    expect(outcomes(run, "gate")).toEqual(["passed", "passed"]);
    expect(rig.agents.turn("initiator revise 1").prompt).toMatch(
      /peer last changed[^]*\+.*add\(5, 5\)/,
    );
    expect(run.challenge).toContain("edited big.test.mjs");
    await rig.expectVerified();
  });

  test.each([
    [
      "a file changes after it",
      (turn: Turn) => playCoding(turn).then(() => turn.call("file_write", BIG_TEST)),
    ],
    [
      "the tests fail",
      (turn: Turn) => turn.call("file_write", BIG_TEST).then(() => submit(turn, DESCRIPTION)),
    ],
  ])("has no verdict of the author if %s", async (_case, play) => {
    const { rig } = await startCoding(
      except({
        "initiator draft 1": only(play),
        "initiator draft 2": only(async (turn) => {
          await fixBug(turn.call);
          await submit(turn);
        }),
      }),
      QUICK,
    );
    const run = await rig.rest();

    expect(rig.agents.turnNames()).toEqual([
      "initiator draft 1",
      "initiator draft 2",
      "peer review 1",
    ]);
    expect([run.status, run.verdicts.length]).toEqual(["completed", 2]);
  });
});
