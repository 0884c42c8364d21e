/** A reset time that is near, or has passed, must not turn into a tight loop of turns. */
const SHORTEST_WAIT_MS = 60_000;
const LONGEST_GUESS_MS = 3_600_000;
/** Longer than the agents' five-hour windows, since each try leaves a request in the session. */
const LONGEST_UNTRIED_MS = 6 * 3_600_000;

/**
 * When to try again at a usage limit that was first met at `since`. With no reset time ahead, each
 * wait is as long as all those before it.
 */
export function afterLimit(resetsAt: number | undefined, since: number, now: number) {
  const resetIsKnown = resetsAt !== undefined && resetsAt > now;
  const waitMs = resetIsKnown ? resetsAt - now : Math.min(now - since, LONGEST_GUESS_MS);
  return { until: now + Math.max(waitMs, SHORTEST_WAIT_MS), resetIsKnown };
}

/** The clock may have been set back, and a reset time may be wrong or be brought forward. */
export function deservesEarlyTry(triedAt: number, now: number): boolean {
  return now < triedAt || now - triedAt >= LONGEST_UNTRIED_MS;
}
