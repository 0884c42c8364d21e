import { describe, expect, test } from "vitest";
import { readPrompt } from "../../../../daemon/workers/demo/reading";
import { lacks } from "../../../support/needs";
import { realBridge } from "../../../support/real-bridge";
import { repositoryWithPlantedBug } from "../../../support/modes";
import { PLANTED_BUG, playReview } from "../../../support/review-script";
import { turns } from "../../../support/scripted-model";

describe.skipIf(lacks("codex", "claude"))("the real Codex and Claude Code", () => {
  test("review uncommitted changes, and --fail-on sets the exit code", async () => {
    const refusals: string[] = [];
    const script = turns(async (turn) => {
      if (readPrompt(turn.prompt).phase === "analysis") {
        refusals.push(await turn.call("finding_add", { ...PLANTED_BUG, quote: "eval(input)" }));
      }
      return playReview(turn);
    });
    const { bridge, model } = await realBridge(script);
    const review = [
      "new",
      "--mode",
      "review",
      "--depth",
      "thorough",
      "--fail-on",
      "high",
      "--json",
    ];
    const { exitCode, stdout } = await bridge.cli(review, { cwd: repositoryWithPlantedBug().root });
    const { id, status, findings } = JSON.parse(stdout);

    expect([exitCode, status]).toEqual([3, "completed"]);
    expect(findings).toMatchObject([{ ...PLANTED_BUG, standing: "agreed" }]);
    expect(refusals).toEqual(Array(2).fill(expect.stringContaining("quote is not in")));
    expect(model.requests.flatMap(({ tools }) => tools).join()).not.toMatch(/web/i);

    const lenient = await bridge.cli(["findings", id, "--fail-on", "critical"]);
    expect(lenient).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining("P1 add.mjs:1 high"),
    });
  });
});
