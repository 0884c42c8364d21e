import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readPrompt } from "../../../../daemon/workers/demo/reading";
import { lacks } from "../../../support/needs";
import { CODEX_MODELS } from "../../../support/real-agents";
import { realBridge } from "../../../support/real-bridge";
import {
  playCleanReport,
  playReport,
  reportText,
  REVISED_CLAIM,
} from "../../../support/report-script";
import { turns } from "../../../support/scripted-model";
import { Latch } from "../../rig";

const NEW = ["new", "--goal", "What colour is the sky?"];

function read(dir: string, name: string): string {
  return readFileSync(join(dir, name), "utf8");
}

describe.skipIf(lacks("codex", "claude"))("the real Codex and Claude Code", () => {
  test.each([
    ["codex", "claude", CODEX_MODELS.classic],
    ["claude", "codex", CODEX_MODELS.codeMode],
  ])("reach final.md with %s as the initiator", async (initiator, peer, codexModel) => {
    const script = turns(async (turn) => {
      if (readPrompt(turn.prompt).phase === "analysis") await turn.search("colour of the sky");
      return playReport(turn);
    });
    const { bridge, model } = await realBridge(script, { codexModel });
    const { id, dir, status } = await bridge.json([...NEW, "--initiator", initiator, "--watch"]);

    expect(status).toBe("completed");
    expect(read(dir, "final.md")).toBe(reportText(REVISED_CLAIM));
    expect((await bridge.json(["verify", dir])).ok).toBe(true);

    const { seats, spent, evidence } = await bridge.json(["collaboration", id]);
    expect(spent.turns).toBe(12);
    expect(seats.map(({ agent }) => agent)).toEqual([initiator, peer]);
    expect(evidence).toMatchObject([{ searched: true, researched: false }]);
    for (const seat of seats) {
      const requests = model.requests.filter(({ sessionId }) => sessionId === seat.sessionId);
      expect(seat).toMatchObject({ scripted: false, confined: true, model: requests[0].model });
      expect(seat.usage.outputTokens).toBe(requests.length * 10);
    }
    expect(new Set(model.requests.map(({ sessionId }) => sessionId)).size).toBe(2);
  });

  test.each([
    ["claude", "always"],
    ["codex", "in review"],
  ])('degrade when %s says "I approve" in prose %s', async (peer, when) => {
    const script = turns((turn) => {
      const { isInitiator, phase } = readPrompt(turn.prompt);
      const isLazy = !isInitiator && (when === "always" || phase === "review");
      return isLazy ? "I approve." : playCleanReport(turn);
    });
    const { bridge } = await realBridge(script);
    const { exitCode, stdout } = await bridge.cli([...NEW, "--peer", peer, "--watch", "--json"]);
    const { status, dir, cause } = JSON.parse(stdout);

    expect([exitCode === 0, status, cause.code]).toEqual([false, "degraded", "left_undone"]);
    expect(read(dir, "best-effort.md")).toContain("NOT approved");
    expect(existsSync(join(dir, "final.md"))).toBe(false);
  });

  test("resume in the same sessions after kill -9 and after stop, and repeat nothing", async () => {
    const held = { exchange: new Latch(), draft: new Latch() };
    const cutOff = new Set<string>();
    const script = turns(async (turn) => {
      const answer = await playCleanReport(turn);
      const { phase = "" } = readPrompt(turn.prompt);
      if (phase in held && !cutOff.has(phase)) {
        cutOff.add(phase);
        await held[phase].wait();
      }
      return answer;
    });
    const { bridge, model } = await realBridge(script);
    const { id, dir } = await bridge.json(NEW);

    await held.exchange.reached;
    await bridge.kill();
    await bridge.json(["start"]);
    await held.draft.reached;
    await bridge.json(["stop"]);
    expect((await bridge.json(["collaboration", id])).status).toBe("paused");
    await bridge.json(["start"]);

    expect((await bridge.cli(["watch", id])).exitCode).toBe(0);
    expect(await bridge.json(["collaboration", id])).toMatchObject({
      status: "completed",
      draftVersion: 1,
    });
    const kinds = JSON.parse(read(dir, "notes/messages.json")).map(({ kind }) => kind);
    expect(kinds).toEqual(["analysis", "analysis", "challenge", "reply"]);
    expect(new Set(model.requests.map(({ sessionId }) => sessionId)).size).toBe(2);
  });

  test("each give the model all of a 200,000-character candidate, and whole pages", async () => {
    const content = reportText(`${"天空是蓝色的。".repeat(30_000)} [E1]`);
    const reviews: object[] = [];
    const script = turns(async (turn) => {
      const { phase } = readPrompt(turn.prompt);
      if (phase === "draft")
        await turn.call("draft_write", { base_version: 0, content, reason: "Long" });
      if (phase === "review") {
        const page = /^Version 1:\n([^]*)\n\[\d+ more/.exec(await turn.call("draft_read"))?.[1];
        reviews.push({
          whole: turn.prompt.includes(content),
          page: content.startsWith(page ?? "?"),
        });
      }
      return playCleanReport(turn);
    });
    const { bridge } = await realBridge(script);

    expect((await bridge.json([...NEW, "--watch"])).status).toBe("completed");
    expect(reviews).toEqual(Array(2).fill({ whole: true, page: true }));
  });

  test("are named, with the fix, before anything is spent, when one is logged out", async () => {
    const { bridge, model } = await realBridge(() => "Unreached");
    delete bridge.env.ANTHROPIC_API_KEY;
    const { exitCode, stderr } = await bridge.cli(NEW);

    expect(exitCode).toBe(1);
    expect(stderr).toMatch(/claude[^]*login/);
    expect(model.requests).toEqual([]);
  });
});
