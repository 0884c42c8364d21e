// How a client stays with something until it has ended.
import { deferred } from "../host/deferred";
import { errorCodeOf } from "../host/errors";
import type { Paths } from "../host/paths";
import { wasStoppedDeliberately } from "../host/state-folder";
import type { EventFilter } from "../protocol/daemon-api";
import type { DaemonClient } from "./client";
import { ensureDaemon } from "./launcher";
import { RestartBudget } from "./restart-budget";

/**
 * Looks at once, and again after each stored event, until `look` gives something. It also looks when
 * `signal` aborts, each `everyMs`, and when the connection is lost, so that its call then fails.
 */
export async function lookUntil<Result>(
  client: DaemonClient,
  filter: EventFilter,
  look: () => Promise<Result | undefined>,
  { signal, everyMs }: { signal?: AbortSignal; everyMs?: number } = {},
): Promise<Result> {
  let changed = deferred();
  const wake = () => changed.resolve();
  client.onClose(wake);
  signal?.addEventListener("abort", wake);
  await client.subscribe(filter, ({ id }) => {
    if (id !== null) wake();
  });
  const heartbeat = everyMs === undefined ? undefined : setInterval(wake, everyMs);
  try {
    for (;;) {
      // Listening before reading, so that a change in between is not missed.
      changed = deferred();
      const result = await look();
      if (result !== undefined) return result;
      await changed.promise;
    }
  } finally {
    clearInterval(heartbeat);
  }
}

/**
 * Starts the daemon if need be, which resumes nothing. If it ends meanwhile, `work` runs again on
 * the next one, and so must be safe to repeat. `onLost` comes in between, and throws to give up.
 */
export async function acrossRestarts<Result>(
  paths: Paths,
  work: (client: DaemonClient) => Promise<Result>,
  onLost: (wasStopped: boolean) => void | Promise<void>,
): Promise<Result> {
  const restarts = new RestartBudget();
  for (;;) {
    const client = await ensureDaemon(paths);
    try {
      return await work(client);
    } catch (error) {
      if (errorCodeOf(error) !== "daemon_unavailable") throw error;
    } finally {
      client.close();
    }
    const wasStopped = wasStoppedDeliberately(paths);
    await onLost(wasStopped);
    if (!wasStopped) restarts.spend();
  }
}
