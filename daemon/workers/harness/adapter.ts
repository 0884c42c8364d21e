import { AgentFailure } from "../../host/agent-failure";
import { messageOf } from "../../host/errors";
import type {
  AgentCommand,
  History,
  StoredSession,
  TerminalCommand,
} from "../../protocol/stored-session";
import type {
  AgentQuestion,
  PermissionRequest,
  SessionInfo,
  SessionSpec,
  ToolResult,
  TurnEvent,
  TurnRequest,
  TurnResult,
} from "../../protocol/turn";
import type { Login, RuntimeInfo, WorkerSettings } from "../../protocol/worker";
import type { Children } from "./children";
import type { HistoryRequest } from "./transcript";

export const COMPACTED = "The session was compacted: a summary now stands for its earlier turns.";

export function unsupported(message: string): AgentFailure {
  return new AgentFailure({ code: "unsupported", message });
}

export function noGoals(runtime: string): AgentFailure {
  return unsupported(`${runtime} has no goals. Send the text as an ordinary message.`);
}

export function noSuchCommand(name: string, offered: AgentCommand[]): AgentFailure {
  const names = offered.map((command) => `/${command.name}`).join(", ");
  return unsupported(`/${name} cannot be run in this thread. These can: ${names}.`);
}

/** What the model is told of a call that threw. */
export function failedCall(error: unknown): ToolResult {
  return { text: messageOf(error), isError: true };
}

/** One turn's line to the daemon. It goes dead when the turn ends. */
export interface TurnContext {
  /** Aborted when the turn is interrupted. The adapter then stops its runtime and returns. */
  signal: AbortSignal;
  emit(event: TurnEvent): void;
  callTool(name: string, args: unknown): Promise<ToolResult>;
  requestPermission(request: PermissionRequest): Promise<boolean>;
  askQuestion(question: AgentQuestion): Promise<string | null>;
  /** Says how to steer this turn. Until it is called, steering is declined. */
  onSteer(handler: (text: string) => Promise<boolean>): void;
}

/** For the capabilities `terminal` and `copies`. The worker's methods say what each must do. */
export interface StoredSessions {
  read(request: HistoryRequest & Pick<SessionSpec, "resume">): Promise<History>;
  terminal(session: SessionSpec): Promise<TerminalCommand>;
  list?(limit: number): Promise<StoredSession[]>;
  copy?(id: string, session: SessionSpec): Promise<SessionInfo>;
}

/** All that is particular to one runtime. */
export interface Adapter {
  /** Resolves once the runtime answers, with no model call. */
  start(): Promise<RuntimeInfo>;
  /** Resolves to what would pay for a turn, if the runtime says. */
  checkLogin(): Promise<Login | undefined>;
  runTurn(request: TurnRequest, turn: TurnContext): Promise<TurnResult>;
  openSession(session: SessionSpec): Promise<SessionInfo>;
  releaseSession(key: string): Promise<void>;
  readonly stored?: StoredSessions;
  listCommands?(session: SessionSpec): Promise<AgentCommand[]>;
  drain?(): Promise<void>;
}

export type CreateAdapter = (settings: WorkerSettings, children: Children) => Adapter;
