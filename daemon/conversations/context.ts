import type { Agents } from "../agents/agents";
import type { ConfigSource } from "../config/schema";
import type { Clock } from "../host/clock";
import type { Logger } from "../host/log";
import type { conversationMethods } from "../protocol/conversation-api";
import type { ParsedParamsOf } from "../protocol/method";
import type { sessionMethods } from "../protocol/session-api";
import type { ToolResult, ToolSpec } from "../protocol/turn";
import type { EventSink } from "../store/event-log";
import type { Store } from "../store/store";
import type { ChangeTracker } from "./changes";
import type { CheckoutMaker } from "./checkouts";
import type { Records } from "./records";

export interface ConversationOptions {
  store: Store;
  events: EventSink;
  agents: Agents;
  config: ConfigSource;
  clock: Clock;
  log: Logger;
  /** For copies of the files that go in. Agents must be able to read it. */
  attachmentsDir: string;
  /** For copies of the files that come out. Agents must not be able to change it. */
  artifactsDir: string;
  /** For throwaway checkouts. Agents must be able to work in it. */
  checkoutsDir: string;
  checkoutMaker: CheckoutMaker;
  changeTracker: ChangeTracker;
  /** Shows the Git history of a workspace, to agents that have no shell too. */
  history: { tool: ToolSpec; call(workspace: string, args: unknown): Promise<ToolResult> };
  /** The bridge's own files, which are never handed over even from inside a workspace. */
  protectedPaths: string[];
}

export interface Context extends ConversationOptions {
  records: Records;
}

export type Params<Name extends keyof typeof conversationMethods> = ParsedParamsOf<
  (typeof conversationMethods)[Name]
>;

export type SessionParams<Name extends keyof typeof sessionMethods> = ParsedParamsOf<
  (typeof sessionMethods)[Name]
>;
