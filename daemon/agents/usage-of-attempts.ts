import { addUsage, NO_USAGE } from "../host/usage";
import type { TokenUsage } from "../protocol/turn";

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
