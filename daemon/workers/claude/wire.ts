import * as z from "zod";
import type { Login } from "../../protocol/worker";

// The part of Claude Code's stream-json protocol that is used. Whatever else it sends is ignored.

const usageSchema = z.object({
  input_tokens: z.number().nullish(),
  cache_creation_input_tokens: z.number().nullish(),
  cache_read_input_tokens: z.number().nullish(),
  output_tokens: z.number().nullish(),
});
export type Usage = z.infer<typeof usageSchema>;

const inputSchema = z.record(z.string(), z.unknown());
export type ToolInput = z.infer<typeof inputSchema>;

const blockSchema = z.object({
  type: z.string(),
  text: z.string().default(""),
  thinking: z.string().default(""),
  id: z.string().default(""),
  name: z.string().default(""),
  input: inputSchema.catch({}),
  tool_use_id: z.string().default(""),
  is_error: z.boolean().nullish(),
});
export type Block = z.infer<typeof blockSchema>;

const windowSchema = z.object({ utilization: z.number(), resetsAt: z.number().nullish() });

function message<Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) {
  return z.object({ type: z.literal(type), ...shape });
}

export const messageSchema = z.discriminatedUnion("type", [
  message("system", {
    subtype: z.string(),
    model: z.string().optional(),
    status: z.unknown().optional(),
    mcp_servers: z.array(z.object({ name: z.string(), status: z.string() })).optional(),
    attempt: z.number().optional(),
    error: z.unknown().optional(),
  }),
  message("stream_event", {
    event: z.object({
      type: z.string(),
      message: z.object({ usage: usageSchema.optional() }).optional(),
      delta: z.object({ text: z.string().optional() }).optional(),
      usage: usageSchema.optional(),
    }),
  }),
  message("assistant", {
    message: z.object({ model: z.string().optional(), content: z.array(blockSchema) }),
    error: z.string().nullish(),
  }),
  message("user", {
    message: z.object({ content: z.array(blockSchema) }),
    tool_use_result: z.unknown().optional(),
  }),
  message("result", {
    is_error: z.boolean(),
    subtype: z.string(),
    terminal_reason: z.string().nullish(),
    result: z.string().nullish(),
    errors: z.array(z.string()).nullish(),
    structured_output: z.json().optional(),
    usage: usageSchema.optional(),
    total_cost_usd: z.number().nullish(),
    user_message_uuids: z.array(z.string()).nullish(),
  }),
  message("command_lifecycle", { command_uuid: z.string(), state: z.string() }),
  message("rate_limit_event", {
    rate_limit_info: z.object({
      status: z.string(),
      rateLimitType: z.string().nullish(),
      utilization: z.number().nullish(),
      resetsAt: z.number().nullish(),
      unifiedWindows: z.record(z.string(), windowSchema.optional().catch(undefined)).nullish(),
    }),
  }),
  message("control_request", { request_id: z.string(), request: z.unknown() }),
  message("control_response", {
    response: z.object({
      request_id: z.string(),
      response: z.unknown().optional(),
      error: z.string().optional(),
    }),
  }),
]);
export type Message = z.infer<typeof messageSchema>;
export type MessageOf<Type> = Extract<Message, { type: Type }>;

export const controlRequestSchema = z.discriminatedUnion("subtype", [
  z.object({ subtype: z.literal("can_use_tool"), tool_name: z.string(), input: inputSchema }),
  z.object({
    subtype: z.literal("mcp_message"),
    message: z.object({
      id: z.union([z.string(), z.number()]).optional(),
      method: z.string().optional(),
      params: inputSchema.default({}),
    }),
  }),
]);
export type ControlRequest = z.infer<typeof controlRequestSchema>;
export type ControlRequestOf<Subtype> = Extract<ControlRequest, { subtype: Subtype }>;

const accountSchema = z.object({
  tokenSource: z.string().optional(),
  apiKeySource: z.string().default("none"),
  apiProvider: z.string().default("firstParty"),
});

const commandSchema = z.object({
  name: z.string(),
  description: z.string().default(""),
  builtin: z.boolean().optional(),
  source: z.string().optional(),
});

export const greetingSchema = z
  .object({ account: accountSchema.prefault({}), commands: z.array(commandSchema).catch([]) })
  .transform(({ account, commands }) => ({ login: loginOf(account), commands }));
export type Greeting = z.infer<typeof greetingSchema>;

export const settingsReplySchema = z.object({
  applied: z.object({ model: z.string().nullish(), effort: z.string().nullish() }),
});

/** Its first line is such as "Estimated cost: $0.0120". */
export const costReplySchema = z
  .object({ text: z.string() })
  .transform(({ text }) => Number(/^.*\$(\d+\.\d+)/.exec(text)?.[1]))
  .pipe(z.number());

function loginOf(account: z.infer<typeof accountSchema>): Login | undefined {
  const { tokenSource, apiKeySource, apiProvider } = account;
  if (apiProvider !== "firstParty") return "provider";
  if (apiKeySource !== "none" || tokenSource === "ANTHROPIC_AUTH_TOKEN") return "api_key";
  // A subscription names no token source, or one of its own.
  return tokenSource === "none" ? undefined : "subscription";
}
