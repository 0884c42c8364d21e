import { BridgeError } from "../protocol/errors";

const MAX_RESTARTS = 5;
const WINDOW_MINUTES = 3;

/** Keeps a client from restarting, for ever, a daemon that dies as soon as it runs. */
export class RestartBudget {
  private restarts: number[] = [];

  /** Counts one restart and says how many there have been of late, or throws if too many. */
  spend(now = Date.now()): number {
    this.restarts = this.restarts.filter((at) => now - at < WINDOW_MINUTES * 60_000);
    if (this.restarts.length >= MAX_RESTARTS) {
      throw new BridgeError(
        "daemon_unavailable",
        `The daemon was restarted ${MAX_RESTARTS} times in ${WINDOW_MINUTES} minutes and has ended again. See \`agent-bridge logs\`.`,
      );
    }
    return this.restarts.push(now);
  }
}
