import type { AgentConfig } from "../config/schema";
import type { AgentStatus } from "../protocol/agents-api";
import type {
  AgentQuestion,
  PermissionRequest,
  ToolResult,
  TurnEvent,
  TurnRequest,
  TurnResult,
} from "../protocol/turn";
import type { Login, RuntimeInfo } from "../protocol/worker";
import type { Answer, Question, QuestionParams } from "./consult";

/** The two scripted workers of the demo. They can always be used, and are not listed. */
export const DEMO_AGENTS = ["demo-a", "demo-b"] as const;

/** How a turn reaches back to whoever started it. None is called after the turn has ended. */
export interface TurnHooks {
  onEvent(event: TurnEvent): void;
  callTool(name: string, args: unknown): Promise<ToolResult>;
  /** The turn's clocks stop while this waits. Without it, the answer is no. */
  requestPermission?(request: PermissionRequest): Promise<boolean>;
  /** The turn's clocks stop while this waits. Without it, there is no answer. */
  askQuestion?(question: AgentQuestion): Promise<string | null>;
}

export interface TurnOrder extends TurnRequest {
  agent: string;
  /** Past this the turn fails with `timeout`. The limit on inactivity applies either way. */
  timeoutMs?: number;
}

export interface RunningTurn {
  /** Settles exactly once, whatever dies, and never rejects. */
  result: Promise<TurnResult>;
  /** Resolves to false if the turn could not take it. */
  steer(text: string): Promise<boolean>;
  interrupt(): void;
}

/** All that the rest of the daemon knows about agents. */
export interface Agents {
  /** Configured or found on the PATH, in order of preference. */
  names(): string[];
  /**
   * The configuration in effect, which lags the file while a change awaits a reload. Take access,
   * workdir and roots from here. Throws a BridgeError if the agent is unknown.
   */
  settings(agent: string): AgentConfig;
  /** Throws a BridgeError that names the fix if the agent is unknown, missing or logged out. */
  check(agent: string): Promise<RuntimeInfo & { login?: Login }>;
  /** What is wrong with the config file, while it cannot be read. */
  readonly configProblem?: string;
  /** Takes in an edit of the config now, where the watcher would need a few seconds. */
  catchUpWithConfig?(): void;
  executeTurn(order: TurnOrder, hooks: TurnHooks): RunningTurn;
  /** Closes the session's process, if it has one. It can still be resumed. Never rejects. */
  releaseSession(agent: string, key: string): Promise<void>;
  /** The same, but it resolves only once no worker can write to it, even if one has to be ended. */
  giveUpSession(agent: string, key: string): Promise<void>;
  /** Calls one of a worker's optional methods. Throws a BridgeError if it has none, or refuses. */
  consult<Name extends Question>(
    agent: string,
    name: Name,
    params: QuestionParams<Name>,
  ): Promise<Answer<Name>>;
  reload(agent: string): Promise<AgentStatus>;
  status(): AgentStatus[];
  dispose(): Promise<void>;
}
