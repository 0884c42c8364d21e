import { addUsage, NO_USAGE, withCost } from "../../host/usage";
import type { TokenUsage } from "../../protocol/turn";
import type { MessageOf, Usage } from "./wire";

/** Adds up a turn while it streams, so that one that is cut short is counted too. */
export class UsageMeter {
  private ofResults = NO_USAGE;
  private ofEarlierMessages = NO_USAGE;
  private ofMessage = NO_USAGE;
  private costNow: number | undefined;

  /** Both costs are running totals of the session. */
  constructor(private readonly costBefore: number | undefined) {}

  get total(): TokenUsage {
    const tokens = [this.ofResults, this.ofEarlierMessages, this.ofMessage].reduce(addUsage);
    return withCost(tokens, this.costBefore, this.costNow);
  }

  messageStarted(usage: Usage | undefined): void {
    this.ofEarlierMessages = addUsage(this.ofEarlierMessages, this.ofMessage);
    this.ofMessage = convert(usage);
  }

  /** The figures of a message are running totals. */
  messageUpdated(usage: Usage | undefined): void {
    this.ofMessage = greater(this.ofMessage, convert(usage));
  }

  /** A result also counts requests that were not streamed, but may omit an interrupted one. */
  resultArrived({ usage, total_cost_usd: cost }: MessageOf<"result">): void {
    this.costNow = cost ?? this.costNow;
    const streamed = addUsage(this.ofEarlierMessages, this.ofMessage);
    this.ofResults = addUsage(this.ofResults, greater(streamed, convert(usage)));
    this.ofEarlierMessages = NO_USAGE;
    this.ofMessage = NO_USAGE;
  }
}

function convert(usage: Usage = {}): TokenUsage {
  return {
    inputTokens: (usage.input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0),
    cachedInputTokens: usage.cache_read_input_tokens ?? 0,
    outputTokens: usage.output_tokens ?? 0,
  };
}

function greater(a: TokenUsage, b: TokenUsage): TokenUsage {
  return {
    inputTokens: Math.max(a.inputTokens, b.inputTokens),
    cachedInputTokens: Math.max(a.cachedInputTokens, b.cachedInputTokens),
    outputTokens: Math.max(a.outputTokens, b.outputTokens),
  };
}
