import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { lacks } from "../../../support/needs";
import { realBridge } from "../../../support/real-bridge";
import { playCleanReport } from "../../../support/report-script";
import { scratchFolder } from "../../../support/scratch";
import { turns } from "../../../support/scripted-model";
import { onePixelPng } from "../../../workers/support/fixtures";

test.skipIf(lacks("codex", "claude"))("Codex and Claude Code see a screenshot", async () => {
  const { bridge, model } = await realBridge(turns(playCleanReport));
  const shot = join(scratchFolder(), "Screen Shot.png");
  writeFileSync(shot, onePixelPng);
  await bridge.cli(["new", "--goal", "Why?", "--source", shot, "--max-turns", "2", "--watch"]);

  const bySession = new Map(model.requests.map(({ sessionId, images }) => [sessionId, images]));
  expect([...bySession.values()]).toEqual([["image/png"], ["image/png"]]);
});
