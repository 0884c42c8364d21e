import * as z from "zod";

/** The little of Pi's RPC output that the adapter reads: Pi's releases often change the rest. */

const inputSchema = z.record(z.string(), z.unknown()).catch({});
export type ToolInput = z.infer<typeof inputSchema>;

const assistantMessageSchema = z.object({
  role: z.literal("assistant"),
  content: z.array(z.object({ type: z.string(), text: z.string().optional() })),
  stopReason: z.string(),
  errorMessage: z.string().optional(),
  usage: z.object({
    input: z.number(),
    output: z.number(),
    cacheRead: z.number(),
    cacheWrite: z.number(),
    cost: z.object({ total: z.number() }).optional().catch(undefined),
  }),
});
export type AssistantMessage = z.infer<typeof assistantMessageSchema>;

export const recordSchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("response"),
    id: z.string(),
    success: z.boolean(),
    data: z.unknown().optional(),
    error: z.string().optional(),
  }),
  z.object({
    type: z.literal("extension_ui_request"),
    id: z.string(),
    method: z.string(),
    title: z.string().default(""),
    message: z.string().default(""),
    placeholder: z.string().default(""),
    options: z.array(z.string()).default([]),
  }),
  z.object({ type: z.literal("agent_start") }),
  z.object({ type: z.literal("agent_settled") }),
  z.object({
    type: z.literal("message_update"),
    assistantMessageEvent: z.object({
      type: z.string(),
      contentIndex: z.number(),
      delta: z.string().default(""),
      content: z.string().default(""),
    }),
  }),
  z.object({ type: z.literal("message_end"), message: assistantMessageSchema }),
  z.object({
    type: z.literal("tool_execution_start"),
    toolCallId: z.string(),
    toolName: z.string(),
    args: inputSchema,
  }),
  z.object({ type: z.literal("tool_execution_end"), toolCallId: z.string() }),
  z.object({ type: z.literal("auto_retry_start"), attempt: z.number(), maxAttempts: z.number() }),
  z.object({ type: z.literal("compaction_start") }),
]);
export type PiRecord = z.infer<typeof recordSchema>;
export type Dialog = Extract<PiRecord, { type: "extension_ui_request" }>;

const modelSchema = z.object({
  provider: z.string(),
  id: z.string(),
  input: z.array(z.string()).default([]),
});
export type Model = z.infer<typeof modelSchema>;

export const modelsSchema = z.object({ models: z.array(modelSchema) });

export const stateSchema = z.object({
  sessionId: z.string(),
  model: modelSchema.nullish(),
  thinkingLevel: z.string(),
});

export const acceptanceSchema = z.object({ disposition: z.string() });

/** What our extension asks of the worker. */
export const extensionRequestSchema = z.object({
  kind: z.enum(["call", "check"]),
  tool: z.string(),
  input: inputSchema,
});
export type ExtensionRequest = z.infer<typeof extensionRequestSchema>;
