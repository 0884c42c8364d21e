import { join } from "node:path";
import type { Agents } from "../agents/agents";
import type { ConfigSource } from "../config/schema";
import type { Clock } from "../host/clock";
import type { Logger } from "../host/log";
import type { Paths } from "../protocol/paths";
import type { EventSink } from "../store/event-sink";
import type { Store } from "../store/store";
import type { Sandbox } from "./coding/sandbox/sandbox";

/** What collaborations need from the rest of the daemon. */
export interface Context {
  store: Store;
  events: EventSink;
  agents: Pick<Agents, "names" | "check" | "executeTurn" | "releaseSession">;
  config: Pick<ConfigSource, "current">;
  paths: Pick<Paths, "artifactsDir" | "stateDir">;
  sandbox: Sandbox;
  clock: Clock;
  log: Logger;
  newId: () => string;
}

export function exportDir({ paths }: Context, id: string): string {
  return join(paths.artifactsDir, id);
}

export function worktreesDir({ paths }: Context, id: string): string {
  return join(paths.stateDir, "worktrees", id);
}
