import { realBridge } from "../support/real-bridge";
import { playCleanReport } from "../support/report-script";
import { turns } from "../support/scripted-model";
import { runReport, SHORT_GOAL } from "./support/collaboration";
import { count, sum } from "./support/figures";
import { measure, report, sized } from "./support/run";

const LONG_GOAL = SHORT_GOAL.padEnd(10_000, " Say why, for a reader who has never looked up.");
const BOTH = [SHORT_GOAL, LONG_GOAL];
const GOALS = sized({ full: BOTH, small: BOTH, smoke: [SHORT_GOAL] });

const bytesOf = (text: string) => Buffer.byteLength(text);
const jsonBytes = (value: unknown) => bytesOf(JSON.stringify(value));

/** Of the paragraphs that one session is given more than once. */
function repeatedBytes(prompts: string[]): number {
  const paragraphs = prompts.flatMap((prompt) => prompt.split("\n\n"));
  return sum(paragraphs.map(bytesOf)) - sum([...new Set(paragraphs)].map(bytesOf));
}

for (const goal of GOALS) {
  measure(`prompts for a goal of ${goal.length} characters`, async () => {
    const sessions = new Map<string, string[]>();
    const script = turns((turn) => {
      sessions.set(turn.sessionId, [...(sessions.get(turn.sessionId) ?? []), turn.prompt]);
      return playCleanReport(turn);
    });
    const { bridge, model } = await realBridge(script);
    await runReport(await bridge.connect(), goal);

    const prompts = [...sessions.values()].flat();
    const bodies = model.requests.map(({ body }) => body);
    report("What a clean report sends, in bytes", {
      Goal: count(bytesOf(goal)),
      Turns: prompts.length,
      Prompts: count(sum(prompts.map(bytesOf))),
      "Of those, repeated": count(sum([...sessions.values()].map(repeatedBytes))),
      "Model requests": bodies.length,
      "All requests": count(sum(bodies.map(jsonBytes))),
      "Of those, tool lists": count(sum(bodies.map(({ tools }) => jsonBytes(tools)))),
    });
  });
}
