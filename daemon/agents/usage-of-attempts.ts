import type { TokenUsage } from "../protocol/turn";

/** A worker counts each attempt at a turn from nothing. This adds them up. */
export class UsageOfAttempts {
  private earlier: TokenUsage = { inputTokens: 0, cachedInputTokens: 0, outputTokens: 0 };
  private latest = this.earlier;

  total(ofThisAttempt: TokenUsage): TokenUsage {
    this.latest = {
      inputTokens: this.earlier.inputTokens + ofThisAttempt.inputTokens,
      cachedInputTokens: this.earlier.cachedInputTokens + ofThisAttempt.cachedInputTokens,
      outputTokens: this.earlier.outputTokens + ofThisAttempt.outputTokens,
    };
    return this.latest;
  }

  nextAttempt(): void {
    this.earlier = this.latest;
  }
}
