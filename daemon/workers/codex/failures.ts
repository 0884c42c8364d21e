import { AgentFailure } from "../../host/agent-failure";
import { messageOf } from "../../host/errors";
import type { Failure, RateLimit } from "../../protocol/turn";
import { isPassing } from "../harness/provider-errors";
import type { TurnError } from "./wire";

export const LOGIN_FIX = "Run `codex login`, or check the key of its model provider.";

/** Codex outlives a helper process that is killed. Its sandbox reports that as exit status 137. */
const HELPER_KILLED = /failed with status (signal: \d+|exit status: 137)/;

/** Matched against Codex's error code, or its words where `codex exec` gives no code. */
const patterns: [Failure["code"], RegExp][] = [
  ["logged_out", /"unauthorized"|Code":401|status 401|Missing environment variable/],
  ["logged_out", /unauthorized \(401\)|could not be refreshed|(sign|log) in again/i],
  ["usage_limit", /(usage|rate|Spend)LimitExceeded|Code":429|usage limit|status: 429/],
  ["context_full", /contextWindowExceeded|context window|context_length_exceeded/],
  ["crashed", HELPER_KILLED],
];

/** What a request to Codex was refused with, as a crash if that is its cause. */
export function refusalOf(error: unknown): unknown {
  const message = messageOf(error);
  return HELPER_KILLED.test(message) ? new AgentFailure(failureOf({ message })) : error;
}

export function failureOf(error: TurnError, limits: RateLimit[] = []): Failure {
  const evidence = `${JSON.stringify(error.codexErrorInfo ?? null)} ${error.message}`;
  const code = patterns.find(([, pattern]) => pattern.test(evidence))?.[0] ?? "model_error";
  const cause = [error.message, error.additionalDetails].filter(Boolean).join(": ");
  if (code === "logged_out") {
    const refusal = error.additionalDetails ?? error.message;
    return { code, message: `Codex is not logged in (${refusal}). ${LOGIN_FIX}` };
  }
  const resetsAt = code === "usage_limit" ? latestReset(limits) : undefined;
  const passing = code === "usage_limit" && resetsAt === undefined && isPassing(evidence);
  return { code, message: `Codex: ${cause}`, resetsAt, passing };
}

function latestReset(limits: RateLimit[]): number | undefined {
  const resets = limits.flatMap(({ usedPercent = 0, resetsAt }) =>
    usedPercent >= 100 && resetsAt ? [resetsAt] : [],
  );
  return resets.length > 0 ? Math.max(...resets) : undefined;
}
