import type { DaemonClient } from "../../client/client";
import { ensureDaemon } from "../../client/launcher";
import { RestartBudget } from "../../client/restart-budget";
import type { Paths } from "../../host/paths";
import { wasStoppedDeliberately } from "../../host/state-folder";
import { BridgeError } from "../../protocol/errors";
import type { Method, ParamsOf, ResultOf } from "../../protocol/method";

/** Each use has a connection of its own, so nothing is stale after the daemon has restarted. */
export class DaemonAccess {
  constructor(readonly paths: Paths) {}

  /**
   * Starts the daemon if need be, which resumes nothing. If it ends meanwhile, `work` runs again
   * on the next one, and so must be safe to repeat.
   */
  async use<Result>(work: (client: DaemonClient) => Promise<Result>): Promise<Result> {
    const restarts = new RestartBudget();
    for (;;) {
      const client = await ensureDaemon(this.paths);
      try {
        return await work(client);
      } catch (error) {
        if (!(error instanceof BridgeError && error.code === "daemon_unavailable")) throw error;
      } finally {
        client.close();
      }
      if (wasStoppedDeliberately(this.paths)) {
        throw new BridgeError(
          "daemon_unavailable",
          "The user has stopped Agent Bridge, which pauses all unfinished work. Leave it so unless they ask. `agent-bridge start` resumes it.",
        );
      }
      restarts.spend();
    }
  }

  call<M extends Method>(method: M, params: ParamsOf<M>): Promise<ResultOf<M>> {
    return this.use((client) => client.call(method, params));
  }
}
