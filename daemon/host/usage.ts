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
