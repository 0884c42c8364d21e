// The module of a scripted worker that plays a report, and can be held in the middle of a turn.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { TurnRequest } from "../../daemon/protocol/turn";
import { readPrompt } from "../../daemon/workers/demo/reading";
import type { TurnContext } from "../../daemon/workers/harness/adapter";
import { playReport } from "./report-script";

/** In the analysis it says the goal, and then waits for `release("analysis")`. */
export default async function play({ prompt }: TurnRequest, turn: TurnContext) {
  if (readPrompt(prompt).phase === "analysis") {
    const agentDir = process.argv[2];
    turn.emit({ type: "text", itemId: "aloud", delta: "Thinking aloud about " });
    turn.emit({ type: "text", itemId: "aloud", delta: /<<.*>>/.exec(prompt)?.[0] ?? "the sky" });
    while (!existsSync(join(agentDir, "released", "analysis"))) {
      await delay(20, undefined, { signal: turn.signal });
    }
  }
  const call = async (name: string, args: object) => (await turn.callTool(name, args)).text;
  return { status: "completed", text: await playReport({ prompt, call }) };
}
