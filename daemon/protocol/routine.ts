import * as z from "zod";
import { collaborationMethods, HOOK_PARAMS, MAX_USER_TEXT_CHARS } from "./collaboration-api";

export const MAX_ROUTINES = 100;
export const SHORTEST_INTERVAL_MS = 60_000;
/** Begins the idempotency key of a collaboration that a routine starts. */
export const ROUTINE_KEY_PREFIX = "routine:";
export const LONGEST_RUN_MS = 24 * 3_600_000;

const time = z.number().describe("Epoch milliseconds.");
const timeZone = z.string().describe("An IANA name.");

export const scheduleSchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("cron"),
    pattern: z.string(),
    timeZone,
    stride: z
      .object({ days: z.int(), from: time })
      .optional()
      .describe("Only on the day of `from`, and every so many days after it."),
  }),
  z.object({ kind: z.literal("every"), everyMs: z.int(), from: time, timeZone }),
  z.object({ kind: z.literal("once"), at: time, timeZone }),
]);
export type Schedule = z.infer<typeof scheduleSchema>;

export const routineAccessSchema = z.enum(["read-only", "write", "full"], {
  error: "Nobody may be awake to answer, so a routine's access is read-only, write or full.",
});

export const taskSchema = z.discriminatedUnion("kind", [
  z.strictObject({
    kind: z.literal("agent"),
    prompt: z.string().trim().min(1).max(MAX_USER_TEXT_CHARS),
    agent: z.string().trim().min(1).optional().describe("Filled in when the routine is added."),
    model: z.string().trim().min(1).max(200).optional(),
    cwd: z.string().min(1).optional().describe("Filled in too: by default the agent's workdir."),
    ref: z
      .string()
      .trim()
      .regex(/^\P{Cc}{1,250}$/u, "A ref is a branch, a tag or a commit id.")
      .optional()
      .describe("Each run works in a throwaway checkout of this ref of the repository at cwd."),
    access: routineAccessSchema.default("read-only"),
    web: z.boolean().optional().describe("Lets the agent search and fetch from the web."),
    timeoutMs: z
      .int()
      .positive()
      .max(LONGEST_RUN_MS, "A run's time limit is at most 24 hours.")
      .default(30 * 60_000),
    quiet: z.boolean().default(false).describe("A run with nothing to report sends nothing."),
  }),
  collaborationMethods.start.params
    .omit({ idempotencyKey: true, searchPath: true, ...HOOK_PARAMS })
    .extend({ kind: z.literal("collaboration") }),
]);
export type Task = z.infer<typeof taskSchema>;

export const missedRuleSchema = z
  .enum(["run-once", "skip"], { error: "The rule for a missed run is run-once or skip." })
  .describe("What becomes of the latest slot that is found more than 5 minutes late.");

export const outcomeSchema = z
  .enum([
    "running",
    "waiting",
    "paused",
    "held",
    "completed",
    "quiet",
    "approved",
    "degraded",
    "failed",
    "timed_out",
    "stopped",
    "interrupted",
    "skipped",
  ])
  .describe(
    "waiting (for the user), paused, approved and degraded are a collaboration's. held: it goes on by itself after a usage limit.",
  );
export type Outcome = z.infer<typeof outcomeSchema>;

export const deliverySchema = z.object({
  state: z
    .enum(["none", "local", "pending", "delivered", "failed"])
    .describe("none: there was nothing to send. local: the routine has no destination."),
  postId: z.string().nullable(),
  problem: z.string().nullable(),
});
export type Delivery = z.infer<typeof deliverySchema>;

export const skipSchema = z
  .object({
    reason: z.enum(["missed", "overlap", "nothing_new"]),
    lastSlot: time,
    count: z.int().nullable().describe("Null: more than 100, which were not counted."),
  })
  .describe("Slots that were skipped in a row for one reason share a receipt.");
export type Skip = z.infer<typeof skipSchema>;

export const receiptSchema = z.object({
  id: z.string(),
  routine: z.string(),
  slot: time.describe("When it was due, or asked for."),
  trigger: z.enum(["schedule", "catch_up", "manual"]),
  outcome: outcomeSchema,
  summary: z.string().nullable().describe("The start of the answer, or what went wrong."),
  skipped: skipSchema.nullable(),
  thread: z.string().nullable().describe("Holds the answer, and continues the session."),
  turn: z.string().nullable(),
  collaboration: z.string().nullable(),
  commit: z.string().nullable().describe("What the routine's ref named as this run began."),
  generation: z.int().nullable().describe("Of a collaboration: the initiator's, as it began."),
  delivery: deliverySchema,
  startedAt: time.nullable(),
  endedAt: time.nullable(),
});
export type Receipt = z.infer<typeof receiptSchema>;

export const routineSchema = z.object({
  name: z.string(),
  status: z
    .enum(["active", "paused", "held", "finished"])
    .describe("held: the daemon was stopped, and it waits for `start`. finished: no slot is left."),
  pausedBecause: z.string().nullable().describe("Set if it paused itself."),
  schedule: scheduleSchema,
  scheduleInWords: z.string(),
  nextRunAt: time.nullable(),
  missed: missedRuleSchema,
  task: taskSchema,
  destination: z.string().nullable().describe("A channel, @user, or null for the history alone."),
  lastRun: receiptSchema.nullable().describe("The latest that was not skipped; it may be open."),
  createdAt: time,
});
export type Routine = z.infer<typeof routineSchema>;
