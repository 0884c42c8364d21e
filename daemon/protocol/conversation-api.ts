import * as z from "zod";
import {
  inquirySchema,
  limitHoldSchema,
  threadAccessSchema,
  threadFileSchema,
  threadSchema,
  threadTurnSchema,
  threadTurnStatusSchema,
} from "./conversation";
import { defineMethod } from "./method";
import { liveTurnSchema, turnEventSchema } from "./turn";

export const MAX_MESSAGE_CHARS = 500_000;
export const MAX_FILES_PER_TURN = 20;
export const MAX_FILE_BYTES = 100 * 2 ** 20;
export const MAX_QUEUED_TURNS = 1000;

export const threadNameSchema = z
  .string()
  .trim()
  .normalize()
  .min(1)
  .max(200)
  .regex(/^\P{Cc}*$/u, "A thread's name cannot hold control characters.");
const thread = threadNameSchema;
const id = z.string().trim().min(1);
const message = z.string().max(MAX_MESSAGE_CHARS);

/** These stay with the thread, and apply to the requests that follow. */
const settings = {
  agent: z.string().trim().min(1).optional().describe("A new one is given the conversation."),
  model: z.string().trim().min(1).max(200).nullable().optional().describe("Null for its own."),
  cwd: z
    .string()
    .min(1)
    .optional()
    .describe("Absolute, a repository's short name, or relative to the thread's directory."),
};

const sender = {
  idempotencyKey: z
    .string()
    .min(1)
    .max(200)
    .optional()
    .describe("A request repeated in a thread with the same key gives the first one's turn."),
  origin: z.string().max(2000).optional().describe("The sender's own note, kept with the turn."),
};

export const conversationMethods = {
  send: defineMethod(
    "thread/send",
    "Queue a turn, creating the thread if it is new. Answers once the turn is stored.",
    z.strictObject({
      thread,
      text: message,
      attachments: z
        .array(z.strictObject({ path: z.string().min(1), name: z.string().optional() }))
        .max(MAX_FILES_PER_TURN, `A turn takes at most ${MAX_FILES_PER_TURN} files.`)
        .default([])
        .describe("Absolute paths. Each is copied before the answer."),
      access: threadAccessSchema.optional().describe("For this turn; at most the agent's own."),
      unattended: z.boolean().optional().describe("Whatever would need a yes is refused at once."),
      web: z.boolean().optional().describe("By default, only a turn that is attended has the web."),
      command: z
        .string()
        .max(200)
        .regex(
          /^\/?[\p{L}\p{N}][\p{L}\p{N}_:.-]*$/u,
          "A command's name is one word, such as compact.",
        )
        .overwrite((name) => name.replace(/^\//, ""))
        .optional()
        .describe("Runs this one of thread/commands, with the text after it."),
      goalBudget: z.int().positive().optional().describe("Makes it a goal, with this many tokens."),
      timeoutMs: z.int().positive().optional(),
      ...settings,
      ...sender,
    }),
    threadTurnSchema,
  ),
  check: defineMethod(
    "thread/check",
    "Refuse these settings as a new thread would, and an agent that is not logged in. Nothing is stored.",
    z.strictObject({ agent: settings.agent, cwd: settings.cwd }),
    z.object({ agent: z.string(), cwd: z.string() }),
  ),
  steer: defineMethod(
    "thread/steer",
    "Add words to the running turn. If it cannot take them, they become the next turn.",
    z.strictObject({ thread, text: message.trim().min(1), ...sender }),
    threadTurnSchema,
  ),
  stop: defineMethod(
    "thread/stop",
    "Stop one turn or, by default, the running one and all that are queued.",
    z.strictObject({ thread, turn: id.optional() }),
    z.object({ stopped: z.array(z.string()).describe("Each then ends with its own event.") }),
  ),
  retry: defineMethod(
    "thread/retry",
    "Queue again a turn that failed, was stopped or was cut off: by default the latest. At a usage limit, try now.",
    z.strictObject({ thread, turn: id.optional(), ...sender }),
    threadTurnSchema,
  ),
  answer: defineMethod(
    "thread/answer",
    "Answer a permission request (once, turn, thread or no) or a question (text, or null to decline).",
    z.strictObject({ inquiry: id, answer: message.trim().min(1).nullable() }),
    inquirySchema,
  ),
  configure: defineMethod(
    "thread/configure",
    "Set a thread's agent, model, directory or access, creating the thread if it is new.",
    z.strictObject({
      thread,
      ...settings,
      access: threadAccessSchema
        .nullable()
        .optional()
        .describe("At most the agent's own, which null restores."),
    }),
    threadSchema,
  ),
  newSession: defineMethod(
    "thread/new",
    "Let the next request start a session that knows nothing of the earlier ones.",
    z.strictObject({ thread }),
    threadSchema,
  ),
  remove: defineMethod(
    "thread/remove",
    "Delete an idle thread, with its turns and the bridge's copies of its files.",
    z.strictObject({ thread }),
    z.object({}),
  ),
  list: defineMethod(
    "thread/list",
    "List threads, the most recently used first.",
    z.strictObject({
      agent: z.string().optional(),
      busy: z.boolean().optional().describe("Only those with a turn that runs or is queued."),
      limit: z.int().min(1).max(500).default(50),
      cursor: z
        .string()
        .regex(/^\d+:\w+$/)
        .optional()
        .describe("nextCursor of the page before."),
    }),
    z.object({ threads: z.array(threadSchema), nextCursor: z.string().nullable() }),
  ),
  get: defineMethod(
    "thread/get",
    "A thread with its latest turns, oldest first.",
    z.strictObject({
      thread,
      limit: z.int().min(0).max(1000).default(20),
      before: z.int().optional().describe("A turn's number, to page back."),
    }),
    threadSchema.extend({
      turns: z.array(threadTurnSchema),
      more: z.boolean(),
      closedInquiries: z
        .array(inquirySchema)
        .describe("What these turns asked, and how each ended."),
    }),
  ),
  live: defineMethod(
    "thread/live",
    "What the running turn, if any, has streamed so far.",
    z.strictObject({ thread }),
    z.object({ turns: z.array(liveTurnSchema) }),
  ),
  turn: defineMethod(
    "thread/turn",
    "One turn, with its outcome once it has ended.",
    z.strictObject({ turn: id }),
    threadTurnSchema,
  ),
};

const turnId = z.string();

/** The subject of each is the thread's name. */
export const threadEventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("changed") }).describe("Its settings, its session or its hold."),
  z.object({ type: z.literal("removed") }),
  z.object({
    type: z.literal("terminal_closed"),
    loan: z.string(),
    turns: z.array(turnId).describe("What was said there, now among the thread's turns."),
    problem: z.string().optional().describe("Why that could not be read."),
  }),
  z.object({ type: z.literal("turn_queued"), turnId }),
  z.object({ type: z.literal("turn_started"), turnId }),
  z
    .object({ type: z.literal("turn_held"), turnId, hold: limitHoldSchema })
    .describe("It met a usage limit, and starts again later."),
  z.object({ type: z.literal("turn_ended"), turnId, status: threadTurnStatusSchema }),
  z.object({ type: z.literal("notice"), turnId, text: z.string() }),
  z.object({ type: z.literal("artifact"), turnId, file: threadFileSchema }),
  z.object({ type: z.literal("inquiry_opened"), turnId, inquiry: inquirySchema }),
  z.object({ type: z.literal("inquiry_closed"), turnId, inquiry: inquirySchema }),
  z
    .object({ type: z.literal("stream"), turnId, event: turnEventSchema })
    .describe("Live text, progress and usage. Never stored."),
]);
export type ThreadEvent = z.infer<typeof threadEventSchema>;
