import type { MessageConnection } from "vscode-jsonrpc/node";
import type { ConfigSource } from "../config/schema";
import type { Logger } from "../host/log";
import type { Environment, Paths } from "../host/paths";
import type { EventLog } from "../store/event-log";
import type { Store } from "../store/store";

/** What the daemon gives each area. */
export interface Host {
  paths: Paths;
  /** The starter's environment, with the .env applied and the PATH completed. Holds secrets. */
  env: Environment;
  /** Which of those variables came from the .env. */
  envFileNames?: string[];
  config: ConfigSource;
  store: Store;
  events: EventLog;
  log: Logger;
  /** The root of the copy that this daemon runs from. Its bundles are in dist/. */
  programDir: string;
  /** The root that the copy was made from. A rebuild changes it, and an update deletes it. */
  installationDir: string;
}

/** A part of the daemon, as its life cycle sees it. */
export interface Area {
  /** Picks up what the last daemon left. Runs in order, before any client can connect. */
  recover?(): unknown;
  /** Answers its methods on a new client's connection. */
  serve?(connection: MessageConnection): void;
  /** The user ran `start`: resume what a deliberate stop paused. */
  resume?(): Promise<unknown>;
  /** A restart that nobody asked for would cut something off, forget it, or apply it unasked. */
  needsThisDaemon?(): boolean;
  /** Before a restart: go on storing work but start no more turns. Resolves when none is running. */
  drain?(): Promise<unknown>;
  /**
   * Runs in reverse order, with the store still open, and possibly with no `recover` before it.
   * After a deliberate stop work waits for `resume`; otherwise the next daemon carries on.
   */
  stop?(reason: { deliberate: boolean }): Promise<unknown>;
}
