import type { ConfigSource } from "../config/schema";
import type { Clock } from "../host/clock";
import type { Logger } from "../host/log";
import type { Environment, Paths } from "../host/paths";
import type { EventSink } from "../store/event-log";
import type { ProcessLedger } from "./process-ledger";
import type { spawnWorker } from "./worker-process";

/** What the registry needs from the daemon around it. */
export interface RegistryContext {
  config: ConfigSource;
  paths: Paths;
  env: Environment;
  /** Which of those variables came from the .env. */
  envFileNames?: string[];
  /** What the programs on this environment's PATH need to read. */
  toolPaths?(env: Environment): Promise<string[]>;
  clock: Clock;
  log: Logger;
  events: Pick<EventSink, "broadcast">;
  processes: ProcessLedger;
  spawnWorker: typeof spawnWorker;
  /** The folders of worker bundles: the running daemon's, and its installation's, which may vanish. */
  bundles: { own: string; installed: string };
}
