import type { DaemonClient } from "../../../daemon/client/client";
import { completeRun } from "./seats";

/** Resolves once Codex and Claude Code have completed it. No other run may be going on. */
export async function runReport(client: DaemonClient) {
  const goal = "What colour is the sky?";
  await completeRun(client, { goal, initiator: { agent: "codex" }, peer: { agent: "claude" } });
}
