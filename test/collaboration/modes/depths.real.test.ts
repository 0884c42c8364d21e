import { describe, expect, test } from "vitest";
import { lacks } from "../../support/needs";
import { realBridge } from "../../support/real-bridge";
import { turns } from "../../support/scripted-model";
import { MODES_ON_A_REPOSITORY } from "../../support/modes";

// The thorough depth has the tests in each mode's own folder.
describe.skipIf(lacks("codex", "claude", "bwrap"))("the real Codex and Claude Code", () => {
  test.each(MODES_ON_A_REPOSITORY)("complete a quick and a standard $mode", async (each) => {
    const refusals: string[] = [];
    const script = turns((turn) => {
      const call = async (name: string, args: object) => {
        const answer = await turn.call(name, args);
        if (/Nothing was|NOT submitted|Not yet|no such tool/.test(answer)) refusals.push(answer);
        return answer;
      };
      return each.play({ prompt: turn.prompt, call });
    });
    const { bridge } = await realBridge(script);
    const start = ["new", "--mode", each.mode, "--goal", "Look at add()", "--watch"];
    const place = ["--repository", each.repository().root];

    const runs = [
      await bridge.json([...start, ...place, "--depth", "quick", "--initiator", "codex"]),
      await bridge.json([...start, ...place, "--initiator", "claude"]),
    ];
    expect(runs).toMatchObject([
      { status: "completed", depth: "quick", spent: { turns: 2 } },
      { status: "completed", depth: "standard", spent: { turns: 4 } },
    ]);
    expect(refusals).toEqual([]);
    for (const { dir } of runs) expect((await bridge.json(["verify", dir])).ok).toBe(true);
  });
});
