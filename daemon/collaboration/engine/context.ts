import { delimiter, join } from "node:path";
import type { Agents } from "../../agents/agents";
import type { ConfigSource } from "../../config/schema";
import type { Clock } from "../../host/clock";
import type { Logger } from "../../host/log";
import type { Paths } from "../../host/paths";
import type { Sandbox } from "../../repository/sandbox/sandbox";
import type { EventSink } from "../../store/event-log";
import type { Store } from "../../store/store";
import type { Modes } from "./mode";

/** What collaborations need from the rest of the daemon. */
export interface Context {
  modes: Modes;
  store: Store;
  events: EventSink;
  agents: Pick<Agents, "names" | "check" | "executeTurn" | "releaseSession">;
  config: ConfigSource;
  paths: Pick<Paths, "artifactsDir" | "stateDir" | "home">;
  sandbox: Sandbox;
  /** Its dist/ has the program that reads documents. */
  programDir: string;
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

/** The caller's programs first, and then the daemon's. */
export function searchPathFor({ sandbox }: Context, callers: string | null | undefined): string {
  const folders = [callers, sandbox.host.env.PATH].flatMap((path) => path?.split(delimiter) ?? []);
  return [...new Set(folders)].join(delimiter);
}
