import type { Config } from "../../../config/schema";
import { counted, duration } from "../../../present/wording";
import type { Budget, Cause } from "../../../protocol/collaboration";
import type { TokenUsage } from "../../../protocol/turn";
import type { Run } from "../state/records";

export const DEFAULT_BUDGET = { turns: 40, rounds: 5, retries: 2, tokens: 3_000_000 };

/** Cached input is left out: every turn reads the whole session again, at little cost. */
export function budgetedTokens(usage: TokenUsage): number {
  return usage.inputTokens + usage.outputTokens;
}

export function spentBudgetCause({ budget, spent }: Run): Cause | null {
  const limits = [
    { name: "turns", size: counted(budget.turns, "turn") },
    { name: "rounds", size: counted(budget.rounds, "review round") },
    { name: "tokens", size: counted(budget.tokens, "token") },
    { name: "timeMs", size: duration(budget.timeMs) },
  ] as const;
  const limit = limits.find(({ name }) => spent[name] >= budget[name]);
  if (!limit) return null;
  return {
    code: limit.name === "timeMs" ? "budget_time" : `budget_${limit.name}`,
    message: `The budget of ${limit.size} is spent. Continue the run to renew it.`,
  };
}

export function renewedBudget({ allowance, spent }: Run): Budget {
  return {
    turns: spent.turns + allowance.turns,
    rounds: spent.rounds + allowance.rounds,
    retries: allowance.retries,
    tokens: spent.tokens + allowance.tokens,
    timeMs: spent.timeMs + allowance.timeMs,
  };
}

/** For a mode that runs no commands. */
export function usualTimeLimits(sessions: Config["sessions"]) {
  return { runMs: sessions.collaboration_timeout_ms, turnMs: sessions.agent_timeout_ms };
}
