import type { DaemonClient } from "../../client/client";
import { ensureDaemon } from "../../client/launcher";
import type { Method, ParamsOf, ResultOf } from "../../protocol/method";
import { resolvePaths } from "../../host/paths";

/** Starts the daemon if need be, and closes the connection afterwards so that the CLI can exit. */
export async function withDaemon<Result>(
  use: (daemon: DaemonClient) => Promise<Result>,
): Promise<Result> {
  const daemon = await ensureDaemon(resolvePaths());
  try {
    return await use(daemon);
  } finally {
    daemon.close();
  }
}

export function callDaemon<M extends Method>(method: M, params: ParamsOf<M>): Promise<ResultOf<M>> {
  return withDaemon((daemon) => daemon.call(method, params));
}
