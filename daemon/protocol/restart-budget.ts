import { BridgeError } from "./errors";

const MAX_RESTARTS = 5;
const WINDOW_MINUTES = 3;

/** Keeps a client from restarting, for ever, a daemon that dies as soon as it runs. */
export class RestartBudget {
  private restarts: number[] = [];

  /** Counts one restart, or throws if there have been too many of late. */
  spend(now = Date.now()): void {
    this.restarts = this.restarts.filter((at) => now - at < WINDOW_MINUTES * 60_000);
    if (this.restarts.length >= MAX_RESTARTS) {
      throw new BridgeError(
        "daemon_unavailable",
        `The daemon was restarted ${MAX_RESTARTS} times in ${WINDOW_MINUTES} minutes and has ended again. See \`agent-bridge logs\`.`,
      );
    }
    this.restarts.push(now);
  }
}
