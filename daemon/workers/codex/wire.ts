import * as z from "zod";

// The part of Codex's app-server protocol that is used. Whatever else it sends is ignored.

export const turnErrorSchema = z.object({
  message: z.string(),
  codexErrorInfo: z.unknown().optional(),
  additionalDetails: z.string().nullish(),
});
export type TurnError = z.infer<typeof turnErrorSchema>;

function item<Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) {
  return z.object({ type: z.literal(type), id: z.string(), ...shape });
}

const itemSchema = z.discriminatedUnion("type", [
  item("agentMessage", {
    text: z.string(),
    questions: z
      .array(z.object({ title: z.string(), options: z.array(z.string()).nullish() }))
      .nullish(),
  }),
  item("reasoning", { summary: z.array(z.string()) }),
  item("commandExecution", { command: z.string() }),
  item("fileChange", {
    changes: z.array(
      z.object({
        path: z.string(),
        kind: z.object({ type: z.string().optional(), move_path: z.string().nullish() }),
        diff: z.string().optional(),
      }),
    ),
  }),
  item("dynamicToolCall", { tool: z.string() }),
  item("mcpToolCall", { tool: z.string() }),
  item("webSearch", {
    query: z.string(),
    action: z
      .object({
        type: z.string(),
        url: z.string().nullish(),
        queries: z.array(z.string()).nullish(),
      })
      .nullish(),
  }),
  item("imageGeneration", { savedPath: z.string().nullish() }),
  item("contextCompaction", {}),
]);
export type Item = z.infer<typeof itemSchema>;
export type Patch = Extract<Item, { type: "fileChange" }>["changes"];

export function pathsIn(patch: Patch): string[] {
  return patch.flatMap(({ path, kind }) => [path, kind.move_path ?? []].flat());
}

const tokensSchema = z.object({
  totalTokens: z.number(),
  inputTokens: z.number(),
  cachedInputTokens: z.number(),
  outputTokens: z.number(),
});

const windowSchema = z
  .object({
    usedPercent: z.number(),
    windowDurationMins: z.number().nullish(),
    resetsAt: z.number().nullish(),
  })
  .nullish();

export const goalSchema = z.object({ status: z.string() });

function message<Method extends string, Shape extends z.ZodRawShape>(method: Method, shape: Shape) {
  return z.object({ method: z.literal(method), params: z.object(shape) });
}

export const notificationSchema = z.discriminatedUnion("method", [
  message("turn/started", { turn: z.object({ id: z.string() }) }),
  message("turn/completed", {
    turn: z.object({ id: z.string(), status: z.string(), error: turnErrorSchema.nullish() }),
  }),
  message("item/started", { item: itemSchema }),
  message("item/completed", { item: itemSchema }),
  message("item/agentMessage/delta", { itemId: z.string(), delta: z.string() }),
  message("turn/plan/updated", {
    plan: z.array(z.object({ step: z.string(), status: z.string() })),
  }),
  message("thread/tokenUsage/updated", {
    turnId: z.string(),
    tokenUsage: z.object({ total: tokensSchema, last: tokensSchema }),
  }),
  message("account/rateLimits/updated", {
    rateLimits: z.object({
      limitId: z.string().nullish(),
      primary: windowSchema,
      secondary: windowSchema,
    }),
  }),
  message("thread/goal/updated", { turnId: z.string().nullish(), goal: goalSchema }),
  message("error", { error: turnErrorSchema, willRetry: z.boolean() }),
  message("thread/closed", {}),
]);
export type Notification = z.infer<typeof notificationSchema>;
export type ParamsOf<Method> = Extract<Notification, { method: Method }>["params"];

const turnId = z.string();
const reason = z.string().nullish();

export const serverRequestSchema = z.discriminatedUnion("method", [
  message("item/tool/call", { turnId, tool: z.string(), arguments: z.unknown() }),
  message("item/commandExecution/requestApproval", {
    turnId,
    reason,
    command: z.string().nullish(),
    cwd: z.string().nullish(),
  }),
  message("item/fileChange/requestApproval", { turnId, reason, itemId: z.string() }),
  message("item/permissions/requestApproval", { turnId, reason, permissions: z.json() }),
  message("item/tool/requestUserInput", {
    turnId,
    questions: z.array(
      z.object({
        id: z.string(),
        question: z.string(),
        options: z.array(z.object({ label: z.string() })).nullish(),
      }),
    ),
  }),
  message("mcpServer/elicitation/request", { turnId, serverName: z.string(), message: z.string() }),
]);
export type ServerRequest = z.infer<typeof serverRequestSchema>;

export const userConfigSchema = z.object({
  model: z.string().nullish(),
  approval_policy: z.unknown().optional(),
  sandbox_mode: z.string().nullish(),
  default_permissions: z.string().nullish(),
  model_reasoning_effort: z.string().nullish(),
  model_provider: z.string().nullish(),
  model_providers: z.record(z.string(), z.object({ env_key: z.string().nullish() })).nullish(),
  mcp_servers: z.record(z.string(), z.unknown()).nullish(),
});
export type UserConfig = z.infer<typeof userConfigSchema>;

const startedAtMs = z.number().nullish();

const storedTurnSchema = z.object({
  startedAt: z.number().nullish(),
  items: z.array(
    z
      .discriminatedUnion("type", [
        item("agentMessage", { text: z.string(), startedAtMs }),
        item("userMessage", {
          content: z.array(z.object({ text: z.string().optional() })),
          startedAtMs,
        }),
      ])
      .optional()
      .catch(undefined),
  ),
});

const storedThreadSchema = z.object({
  id: z.string(),
  name: z.string().nullish(),
  preview: z.string(),
  cwd: z.string(),
  updatedAt: z.number(),
  originator: z.string().nullish(),
});

const loadedThreadSchema = z.object({
  thread: z.object({ id: z.string() }),
  model: z.string(),
  reasoningEffort: z.string().nullish(),
  sandbox: z.object({ type: z.string() }),
});

const nextCursor = z.string().nullish();

/** What each request that we send is answered with. */
export const replySchemas = {
  initialize: z.object({ userAgent: z.string() }),
  "account/read": z.object({
    account: z.object({ type: z.string() }).nullish(),
    requiresOpenaiAuth: z.boolean(),
  }),
  "config/read": z.object({ config: userConfigSchema }),
  "skills/list": z.object({
    data: z.array(z.object({ skills: z.array(z.object({ path: z.string() })) })),
  }),
  "model/list": z.object({
    data: z.array(z.object({ model: z.string(), defaultReasoningEffort: z.string().nullish() })),
  }),
  "thread/start": loadedThreadSchema,
  "thread/resume": loadedThreadSchema,
  "thread/fork": loadedThreadSchema,
  "thread/list": z.object({ data: z.array(storedThreadSchema), nextCursor }),
  "thread/turns/list": z.object({ data: z.array(storedTurnSchema), nextCursor }),
  "thread/compact/start": z.unknown(),
  "review/start": z.unknown(),
  "thread/unsubscribe": z.object({ status: z.string() }),
  "thread/goal/get": z.object({ goal: goalSchema.nullish() }),
  "thread/goal/set": z.unknown(),
  "thread/goal/clear": z.unknown(),
  "thread/backgroundTerminals/clean": z.unknown(),
  "turn/start": z.object({ turn: z.object({ id: z.string() }) }),
  "turn/interrupt": z.unknown(),
};
export type RequestName = keyof typeof replySchemas;
export type Reply<Name extends RequestName> = z.infer<(typeof replySchemas)[Name]>;
