import type { TokenUsage } from "../../protocol/turn";

/** Adds a turn's cost, for a program that reports only the running total of its session. */
export function withCost(
  tokens: TokenUsage,
  totalBefore: number | undefined,
  totalNow: number | undefined,
): TokenUsage {
  if (totalBefore === undefined || totalNow === undefined || totalNow <= totalBefore) return tokens;
  return { ...tokens, costUsd: totalNow - totalBefore };
}
