import type { DaemonClient } from "../../../daemon/client/client";
import { completeRun } from "./seats";

export const SHORT_GOAL = "What colour is the sky?";

/** Resolves once Codex and Claude Code have completed it. No other run may be going on. */
export async function runReport(client: DaemonClient, goal = SHORT_GOAL) {
  await completeRun(client, { goal, initiator: { agent: "codex" }, peer: { agent: "claude" } });
}
