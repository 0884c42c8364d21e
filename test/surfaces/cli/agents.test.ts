import { expect, it } from "vitest";
import { agentLines } from "../../../daemon/surfaces/cli/render/status";

it("shows an agent's generations, rate limits and problem", () => {
  const resetsAt = new Date(2026, 2, 9, 14, 5).getTime();
  const lines = agentLines({
    name: "codex",
    runtime: "codex",
    info: null,
    generation: 3,
    health: "ready",
    turnsInFlight: 2,
    draining: [{ generation: 2, turnsInFlight: 1 }],
    rateLimits: [{ name: "primary", usedPercent: 41.6, windowMinutes: 300, resetsAt }],
    problem: "A candidate failed.",
  });
  expect(lines).toEqual([
    "codex: generation 3 · ready · 2 turns running",
    "  generation 2: finishing 1 turn",
    "  rate limit primary: 42% used, 5h window, resets 2026-03-09 14:05",
    { quote: "A candidate failed." },
  ]);
});
