import type { DaemonClient } from "../../client/client";
import { acrossRestarts } from "../../client/following";
import type { Paths } from "../../host/paths";
import { BridgeError } from "../../protocol/errors";
import type { Method, ParamsOf, ResultOf } from "../../protocol/method";

const STOPPED =
  "The user has stopped Agent Bridge, which pauses all unfinished work. Leave it so unless they ask. `agent-bridge start` resumes it.";

/** Each use has a connection of its own, so nothing is stale after the daemon has restarted. */
export class DaemonAccess {
  constructor(readonly paths: Paths) {}

  /** `work` must be safe to repeat. */
  use<Result>(work: (client: DaemonClient) => Promise<Result>): Promise<Result> {
    return acrossRestarts(this.paths, work, (wasStopped) => {
      if (wasStopped) throw new BridgeError("daemon_unavailable", STOPPED);
    });
  }

  call<M extends Method>(method: M, params: ParamsOf<M>): Promise<ResultOf<M>> {
    return this.use((client) => client.call(method, params));
  }
}
