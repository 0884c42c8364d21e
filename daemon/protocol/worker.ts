import { NotificationType } from "vscode-jsonrpc/node";
import * as z from "zod";
import { defineMethod } from "./method";
import {
  agentCommandSchema,
  historySchema,
  storedSessionSchema,
  terminalCommandSchema,
} from "./stored-session";
import {
  agentQuestionSchema,
  failureSchema,
  permissionRequestSchema,
  sessionInfoSchema,
  sessionSpecSchema,
  toolResultSchema,
  turnEventSchema,
  turnRequestSchema,
  turnResultSchema,
} from "./turn";

export const WORKER_PROTOCOL_VERSION = 1;

const empty = z.object({});

export const workerSettingsSchema = z.object({
  protocolVersion: z.int(),
  agent: z.string(),
  generation: z.int(),
  command: z.string().describe("The runtime's program."),
  args: z.array(z.string()),
  model: z.string().optional(),
  effort: z.string().optional(),
  provider: z.string().optional(),
  dataDir: z.string().describe("A private folder that this agent's generations share."),
  protectedPaths: z.array(z.string()).describe("The bridge's own files, to keep from the agent."),
  toolPaths: z.array(z.string()).optional().describe("What the programs on its PATH need to read."),
  inheritedSecrets: z
    .array(z.string())
    .optional()
    .describe("The variables that it has for its provider's sake, and not for its commands."),
});
export type WorkerSettings = z.infer<typeof workerSettingsSchema>;

export const capabilitiesSchema = z.object({
  tools: z.boolean().describe("It can offer the session's tools, and so take a seat."),
  confined: z.boolean().describe('It enforces the access level "confined".'),
  webSearch: z.boolean(),
  steer: z.boolean(),
  goals: z.boolean(),
  scripted: z.boolean().describe("No model stands behind it. Receipts say so."),
  terminal: z.boolean().optional().describe("It answers session/terminal and session/read."),
  copies: z
    .boolean()
    .optional()
    .describe("It answers session/list, session/copy and session/read."),
  commands: z.boolean().optional().describe("It answers command/list, and runs those commands."),
});
export type Capabilities = z.infer<typeof capabilitiesSchema>;

export const runtimeInfoSchema = z.object({
  runtime: z.string(),
  version: z.string(),
  capabilities: capabilitiesSchema,
});
export type RuntimeInfo = z.infer<typeof runtimeInfoSchema>;

export const loginSchema = z
  .enum(["subscription", "api_key", "provider"])
  .describe("What pays for a turn. provider: a cloud or custom provider's own credentials.");
export type Login = z.infer<typeof loginSchema>;

const refusal = z.object({ ok: z.literal(false), failure: failureSchema });

function okOrRefusal<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.discriminatedUnion("ok", [z.object({ ok: z.literal(true), ...shape }), refusal]);
}

/** Daemon to worker. */
export const workerMethods = {
  initialize: defineMethod(
    "initialize",
    "Answer once the runtime does, with no model call.",
    workerSettingsSchema,
    okOrRefusal({ info: runtimeInfoSchema }),
  ),
  checkLogin: defineMethod(
    "login/check",
    "Say whether a turn could run now, with no model call.",
    empty,
    okOrRefusal({ login: loginSchema.optional() }),
  ),
  runTurn: defineMethod(
    "turn/run",
    "Run one turn. The answer is its one ending; no event for it may follow.",
    turnRequestSchema,
    turnResultSchema,
  ),
  steer: defineMethod(
    "turn/steer",
    "Add the user's words to a running turn.",
    z.object({ turnId: z.string(), text: z.string() }),
    z.object({ accepted: z.boolean() }),
  ),
  interrupt: defineMethod(
    "turn/interrupt",
    "End a turn early, and pause its goal if it has one.",
    z.object({ turnId: z.string() }),
    empty,
  ),
  openSession: defineMethod(
    "session/open",
    "Reopen a stored session without prompting the model.",
    sessionSpecSchema,
    okOrRefusal({ session: sessionInfoSchema }),
  ),
  releaseSession: defineMethod(
    "session/release",
    "Answer once another process can safely open this session.",
    z.object({ key: z.string() }),
    empty,
  ),
  terminalCommand: defineMethod(
    "session/terminal",
    "Say how a terminal opens this released session. Nothing may write to it once that has ended.",
    sessionSpecSchema,
    okOrRefusal({ command: terminalCommandSchema }),
  ),
  readSession: defineMethod(
    "session/read",
    "What was said in a released session since a time, in epoch milliseconds.",
    z.object({ resume: z.json(), since: z.number(), limit: z.int().positive() }),
    okOrRefusal({ history: historySchema }),
  ),
  listSessions: defineMethod(
    "session/list",
    "The sessions that the user began in the runtime's own program, the latest first.",
    z.object({ limit: z.int().positive() }),
    okOrRefusal({ sessions: z.array(storedSessionSchema) }),
  ),
  copySession: defineMethod(
    "session/copy",
    "Store a copy of a listed session, and leave it released. Never write to the original.",
    z.object({ id: z.string(), session: sessionSpecSchema }),
    okOrRefusal({ session: sessionInfoSchema }),
  ),
  listCommands: defineMethod(
    "command/list",
    "The runtime's own commands that such a session can run without gaining access.",
    sessionSpecSchema,
    okOrRefusal({ commands: z.array(agentCommandSchema) }),
  ),
  health: defineMethod("health", "Answer at once, even during a turn.", empty, empty),
  drain: defineMethod("drain", "No new turn will come: drop spare processes.", empty, empty),
  shutdown: defineMethod("shutdown", "End the runtime's processes, answer and exit.", empty, empty),
};

/** Worker to daemon. */
export const workerHostMethods = {
  callTool: defineMethod(
    "tool/call",
    "Run one of the session's tools. Refused once the turn has ended.",
    z.object({ turnId: z.string(), name: z.string(), arguments: z.unknown() }),
    toolResultSchema,
  ),
  requestPermission: defineMethod(
    "permission/request",
    "Ask the user whether the agent may do something.",
    z.object({ turnId: z.string(), request: permissionRequestSchema }),
    z.object({ allowed: z.boolean() }),
  ),
  askQuestion: defineMethod(
    "question/ask",
    "Put the agent's question to the user. The answer is null if there is none.",
    z.object({ turnId: z.string(), question: agentQuestionSchema }),
    z.object({ answer: z.string().nullable() }),
  ),
  processStarted: defineMethod(
    "process/started",
    "Record a child that leads its own process group. Wait for the answer before prompting it.",
    z.object({ pid: z.int().positive() }),
    empty,
  ),
  processExited: defineMethod(
    "process/exited",
    "That child has ended.",
    z.object({ pid: z.int().positive() }),
    empty,
  ),
};

export const turnEventParamsSchema = z.object({ turnId: z.string(), event: turnEventSchema });
export const turnEventNotification = new NotificationType<z.infer<typeof turnEventParamsSchema>>(
  "turn/event",
);
