import type { TokenUsage } from "../../protocol/turn";
import type { Usage } from "./wire";

const NONE: TokenUsage = { inputTokens: 0, cachedInputTokens: 0, outputTokens: 0 };

/** Adds up a turn while it streams, so that one that is cut short is counted too. */
export class UsageMeter {
  private ofResults = NONE;
  private ofEarlierMessages = NONE;
  private ofMessage = NONE;

  get total(): TokenUsage {
    return sum(this.ofResults, sum(this.ofEarlierMessages, this.ofMessage));
  }

  messageStarted(usage: Usage | undefined): void {
    this.ofEarlierMessages = sum(this.ofEarlierMessages, this.ofMessage);
    this.ofMessage = convert(usage);
  }

  /** The figures of a message are running totals. */
  messageUpdated(usage: Usage | undefined): void {
    this.ofMessage = combine(this.ofMessage, convert(usage), Math.max);
  }

  /** A result also counts requests that were not streamed, but may omit an interrupted one. */
  resultArrived(usage: Usage | undefined): void {
    const streamed = sum(this.ofEarlierMessages, this.ofMessage);
    this.ofResults = sum(this.ofResults, combine(streamed, convert(usage), Math.max));
    this.ofEarlierMessages = NONE;
    this.ofMessage = NONE;
  }
}

function convert(usage: Usage = {}): TokenUsage {
  return {
    inputTokens: (usage.input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0),
    cachedInputTokens: usage.cache_read_input_tokens ?? 0,
    outputTokens: usage.output_tokens ?? 0,
  };
}

function sum(a: TokenUsage, b: TokenUsage): TokenUsage {
  return combine(a, b, (x, y) => x + y);
}

function combine(a: TokenUsage, b: TokenUsage, merge: (x: number, y: number) => number) {
  return {
    inputTokens: merge(a.inputTokens, b.inputTokens),
    cachedInputTokens: merge(a.cachedInputTokens, b.cachedInputTokens),
    outputTokens: merge(a.outputTokens, b.outputTokens),
  };
}
