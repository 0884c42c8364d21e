import type { TokenUsage } from "../protocol/turn";

export const NO_USAGE: TokenUsage = { inputTokens: 0, cachedInputTokens: 0, outputTokens: 0 };

/** The sum has a cost only if a part has one: a cost that nobody reported is not zero. */
export function addUsage(a: TokenUsage, b: TokenUsage): TokenUsage {
  const tokens = {
    inputTokens: a.inputTokens + b.inputTokens,
    cachedInputTokens: a.cachedInputTokens + b.cachedInputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
  };
  if (a.costUsd === undefined && b.costUsd === undefined) return tokens;
  return { ...tokens, costUsd: (a.costUsd ?? 0) + (b.costUsd ?? 0) };
}

/** Adds a turn's cost, for a program that reports only the running total of its session. */
export function withCost(
  tokens: TokenUsage,
  totalBefore: number | undefined,
  totalNow: number | undefined,
): TokenUsage {
  if (totalBefore === undefined || totalNow === undefined || totalNow <= totalBefore) return tokens;
  return { ...tokens, costUsd: totalNow - totalBefore };
}

/** A worker counts each attempt at a turn from nothing. This adds them up. */
export class UsageOfAttempts {
  private earlier = NO_USAGE;
  private latest = NO_USAGE;

  total(ofThisAttempt: TokenUsage): TokenUsage {
    this.latest = addUsage(this.earlier, ofThisAttempt);
    return this.latest;
  }

  nextAttempt(): void {
    this.earlier = this.latest;
  }
}
