import { expect } from "vitest";
import type { DaemonClient } from "../../../daemon/client/client";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import { deferred } from "../../../daemon/host/deferred";

export const SHORT_GOAL = "What colour is the sky?";

/** Resolves once Codex and Claude Code have completed it. No other run may be going on. */
export async function runReport(client: DaemonClient, goal = SHORT_GOAL) {
  const ending = deferred<string>();
  const subscription = await client.subscribe({}, ({ topic, payload }) => {
    const isStatus = topic === "collaboration" && payload.type === "status";
    if (isStatus && payload.status !== "running") ending.resolve(payload.status);
  });
  const request = { goal, initiator: { agent: "codex" }, peer: { agent: "claude" } };
  await client.call(collaborationMethods.start, request);
  expect(await ending.promise).toBe("completed");
  subscription.dispose();
}
