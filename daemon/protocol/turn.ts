import * as z from "zod";

export const accessSchema = z
  .enum(["confined", "read-only", "ask", "write", "full"])
  .describe(
    "From the least to the most. confined: the given tools only (and the web, if allowed); " +
      "no shell or local files. full: anything, unasked.",
  );
export type Access = z.infer<typeof accessSchema>;

export const toolSpecSchema = z.object({
  name: z.string(),
  description: z.string(),
  inputSchema: z.record(z.string(), z.unknown()),
  annotations: z
    .object({ readOnlyHint: z.boolean(), destructiveHint: z.boolean(), openWorldHint: z.boolean() })
    .optional()
    .describe("As in MCP."),
});
export type ToolSpec = z.infer<typeof toolSpecSchema>;

export const toolResultSchema = z.object({
  text: z.string(),
  isError: z.boolean(),
  nextOffset: z.int().optional().describe("The offset of the next page, as the text also says."),
});
export type ToolResult = z.infer<typeof toolResultSchema>;

export const sessionSpecSchema = z.object({
  key: z.string().describe("The thread or seat. It has one turn, on one worker, at a time."),
  cwd: z.string(),
  access: accessSchema,
  web: z.boolean().describe("Whether the agent may search and fetch from the web."),
  readable: z.array(z.string()).optional().describe("What it may read unasked, besides cwd."),
  unattended: z.boolean().optional().describe("Nobody is there to allow anything."),
  instructions: z.string().optional().describe("Fixed for the life of the session."),
  tools: z.array(toolSpecSchema).describe("Fixed for the life of the session."),
  model: z.string().optional().describe("Overrides the agent's configured model."),
  effort: z.string().optional(),
  resume: z.json().optional().describe("From the last session event; absent for a new session."),
});
export type SessionSpec = z.infer<typeof sessionSpecSchema>;

export const attachmentSchema = z.object({
  path: z.string(),
  name: z.string(),
  mimeType: z.string(),
});
export type Attachment = z.infer<typeof attachmentSchema>;

export const turnRequestSchema = z.object({
  turnId: z.string(),
  session: sessionSpecSchema,
  prompt: z.string(),
  command: z
    .string()
    .optional()
    .describe("One from command/list, to run under the session's access. The prompt follows it."),
  attachments: z.array(attachmentSchema).optional(),
  resultSchema: z.record(z.string(), z.unknown()).optional(),
  goal: z
    .object({ tokenBudget: z.int().positive() })
    .optional()
    .describe("The prompt is an objective: work on across model turns until it is met or spent."),
});
export type TurnRequest = z.infer<typeof turnRequestSchema>;

export const failureSchema = z.object({
  code: z
    .enum([
      "not_installed",
      "logged_out",
      "usage_limit",
      "session_lost",
      "context_full",
      "model_error",
      "unsupported",
      "timeout",
      "inactive",
      "crashed",
      "internal",
    ])
    .describe("session_lost: the session to resume is gone, and the prompt was not sent."),
  message: z.string().describe("The cause and the fix, for the user."),
  resetsAt: z.number().optional().describe("When a usage limit ends, in epoch milliseconds."),
  passing: z
    .boolean()
    .optional()
    .describe("A usage limit that should pass in moments, so the daemon runs the turn again."),
});
export type Failure = z.infer<typeof failureSchema>;

export const turnResultSchema = z.discriminatedUnion("status", [
  z.object({ status: z.literal("completed"), text: z.string(), structured: z.json().optional() }),
  z.object({ status: z.literal("interrupted") }),
  z.object({ status: z.literal("failed"), failure: failureSchema }),
]);
export type TurnResult = z.infer<typeof turnResultSchema>;

export const tokenUsageSchema = z.object({
  inputTokens: z.number().describe("Not counting those read from a cache."),
  cachedInputTokens: z.number(),
  outputTokens: z.number(),
  costUsd: z
    .number()
    .optional()
    .describe("US dollars, as the agent's program counts them. Absent if it reports none"),
});
export type TokenUsage = z.infer<typeof tokenUsageSchema>;

export const rateLimitSchema = z.object({
  name: z.string(),
  usedPercent: z.number().optional(),
  windowMinutes: z.number().optional(),
  resetsAt: z.number().optional().describe("Epoch milliseconds."),
});
export type RateLimit = z.infer<typeof rateLimitSchema>;

export const sessionInfoSchema = z.object({
  resume: z.json().describe("Opaque to the daemon, which stores it at once."),
  sessionId: z.string(),
  model: z.string().optional(),
  effort: z.string().optional(),
});
export type SessionInfo = z.infer<typeof sessionInfoSchema>;

export const turnEventSchema = z.discriminatedUnion("type", [
  z
    .object({ type: z.literal("worker_assigned"), agent: z.string(), generation: z.int() })
    .describe("Added by the daemon; a worker does not send it."),
  z.object({ type: z.literal("turn_started") }).describe("The agent has the prompt."),
  z
    .object({ type: z.literal("text"), itemId: z.string(), delta: z.string() })
    .describe("A piece of the text named `itemId`."),
  z
    .object({ type: z.literal("text_discarded"), itemId: z.string() })
    .describe("That item's text came from an attempt that failed: remove it."),
  z.object({
    type: z.literal("progress"),
    kind: z.enum(["thinking", "tool", "plan", "notice"]),
    text: z.string().describe("For a tool, one line about the call, and never its output."),
  }),
  z.object({ type: z.literal("activity") }).describe("The runtime is busy, with nothing to show."),
  z
    .object({ type: z.literal("artifact"), path: z.string() })
    .describe("A file in the workspace, to hand to the user."),
  z
    .object({ type: z.literal("usage"), usage: tokenUsageSchema })
    .describe("The total of this turn so far."),
  z.object({ type: z.literal("rate_limits"), limits: z.array(rateLimitSchema) }),
  z
    .object({ type: z.literal("session"), session: sessionInfoSchema })
    .describe("Its `resume` comes back with the later turns of this session."),
  z.object({
    type: z.literal("research"),
    kind: z.enum(["search", "fetch"]),
    target: z.string().describe("The query or the URL."),
  }),
]);
export type TurnEvent = z.infer<typeof turnEventSchema>;

export const permissionRequestSchema = z.object({
  action: z.string().describe('What "for this thread" allows again: equal strings match.'),
  title: z.string(),
  detail: z.string().describe("The command, or the files to change."),
  cwd: z.string().optional(),
  diff: z.string().optional().describe("Of a change to files: a unified diff, if it is known."),
  covers: z
    .string()
    .optional()
    .describe("What a yes for the turn or thread allows, in words, if more than this action."),
});
export type PermissionRequest = z.infer<typeof permissionRequestSchema>;

export const agentQuestionSchema = z.object({ text: z.string(), options: z.array(z.string()) });
export type AgentQuestion = z.infer<typeof agentQuestionSchema>;

export const liveTurnSchema = z.object({
  id: z.string(),
  text: z.string().describe("Of a long text, the end."),
  progress: z.string().nullable().describe("The last thing that it was seen doing."),
  actions: z.array(z.string()).describe("Its last few tool calls, in words, oldest first."),
});
export type LiveTurn = z.infer<typeof liveTurnSchema>;
