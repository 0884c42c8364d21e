import { expect, it, vi } from "vitest";
import type { TurnEvent } from "../../../daemon/protocol/turn";
import { ClaudeTurn } from "../../../daemon/workers/claude/turn";
import { messageSchema } from "../../../daemon/workers/claude/wire";

// These messages need a subscription or a real search, so the scripted model cannot provoke them.

async function play(...messages: object[]) {
  const events: TurnEvent[] = [];
  const claude: any = { prompt: () => "ours" };
  const context: any = {
    signal: new AbortController().signal,
    emit: (event: TurnEvent) => events.push(event),
    onSteer: () => undefined,
  };
  const result = new ClaudeTurn(claude, { prompt: "Hi." } as any, context, new Set()).run();
  await vi.waitUntil(() => claude.turn);
  for (const message of messages) claude.turn.received(messageSchema.parse(message));
  return { result: await result, events };
}

function result(text: string, fields: object = {}) {
  const common = { type: "result", subtype: "success", is_error: false };
  return { ...common, result: text, user_message_uuids: ["ours"], ...fields };
}

it("waits past results that answer no prompt of this turn", async () => {
  const played = await play(
    result("", { user_message_uuids: undefined }),
    result("Stale.", { user_message_uuids: ["earlier"] }),
    result("Real."),
  );
  expect(played.result).toEqual({ status: "completed", text: "Real." });
});

it("reports when a subscription's limit ends", async () => {
  const info = { status: "rejected", rateLimitType: "five_hour", resetsAt: 2_000_000_000 };
  const played = await play(
    { type: "rate_limit_event", rate_limit_info: info },
    { type: "assistant", error: "rate_limit", message: { model: "<synthetic>", content: [] } },
    result("You've hit your limit", { is_error: true }),
  );
  expect(played.result).toMatchObject({ failure: { code: "usage_limit", resetsAt: 2e12 } });
  expect(played.events).toContainEqual({
    type: "rate_limits",
    limits: [{ name: "five_hour", usedPercent: 100, resetsAt: 2e12 }],
  });
});

it.for([
  [[{ content: [{ url: "https://example.test" }] }, "A summary."], 1],
  [["Web search error: unavailable", "I could not search."], 0],
  [[], 0],
] as const)("counts a search that gave %j as %i", async ([results, count]) => {
  const call = { type: "tool_use", id: "1", name: "WebSearch", input: { query: "tides" } };
  const content = [{ type: "tool_result", tool_use_id: "1" }];
  const { events } = await play(
    { type: "assistant", message: { content: [call] } },
    { type: "user", message: { content }, tool_use_result: { results } },
    result("Done."),
  );
  expect(events.filter(({ type }) => type === "research")).toHaveLength(count);
});
