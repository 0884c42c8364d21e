import * as z from "zod";
import {
  agentQuestionSchema,
  attachmentSchema,
  failureSchema,
  permissionRequestSchema,
  tokenUsageSchema,
} from "./turn";

/** From the least that an agent may do to the most. */
export const threadAccessSchema = z.enum(["read-only", "ask", "write", "full"]);
export type ThreadAccess = z.infer<typeof threadAccessSchema>;

export const threadTurnStatusSchema = z
  .enum(["queued", "running", "completed", "stopped", "failed", "cut_off", "merged"])
  .describe("cut_off: the daemon ended under it. merged: steering that another turn took in.");
export type ThreadTurnStatus = z.infer<typeof threadTurnStatusSchema>;

export const threadFileSchema = attachmentSchema.extend({
  path: z.string().describe("The bridge's own copy."),
  bytes: z.int(),
  sha256: z.string(),
});
export type ThreadFile = z.infer<typeof threadFileSchema>;

export const threadTurnSchema = z.object({
  id: z.string(),
  thread: z.string(),
  number: z.int().describe("Counts the thread's requests, from 1."),
  idempotencyKey: z.string().nullable(),
  origin: z.string().nullable(),
  status: threadTurnStatusSchema,
  text: z.string(),
  attachments: z.array(threadFileSchema),
  agent: z.string(),
  model: z.string().nullable(),
  cwd: z.string(),
  access: threadAccessSchema,
  goalBudget: z.int().nullable(),
  timeoutMs: z.int().nullable(),
  steers: z.string().nullable().describe("The turn that this was meant to steer."),
  retries: z.string().nullable().describe("The turn that this tries again."),
  answer: z.string().nullable(),
  failure: failureSchema.nullable().describe("Of a queued turn: the usage limit that it met."),
  artifacts: z.array(threadFileSchema),
  notices: z.array(z.string()).describe("What the bridge itself has to tell the user."),
  generation: z.int().nullable(),
  usage: tokenUsageSchema.nullable(),
  createdAt: z.number(),
  startedAt: z.number().nullable(),
  endedAt: z.number().nullable(),
  unfinished: z
    .string()
    .optional()
    .describe("If it did not complete: what it had written by then."),
  command: z.string().optional().describe("The agent's own command, with which its text begins."),
  elsewhere: z
    .enum(["terminal", "copy"])
    .optional()
    .describe("It was said in a terminal, or in the session that the thread has a copy of."),
});
export type ThreadTurn = z.infer<typeof threadTurnSchema>;

export const inquiryOutcomeSchema = z
  .enum(["once", "turn", "thread", "no", "answered", "expired", "withdrawn"])
  .describe("expired: its deadline passed. withdrawn: its turn ended. Both mean no.");
export type InquiryOutcome = z.infer<typeof inquiryOutcomeSchema>;

export const inquirySchema = z
  .object({
    id: z.string(),
    thread: z.string(),
    turnId: z.string(),
    request: z.discriminatedUnion("kind", [
      permissionRequestSchema.extend({
        kind: z.literal("permission"),
        isDiffSecret: z.boolean().optional().describe("If so, show it only on this machine."),
      }),
      agentQuestionSchema.extend({ kind: z.literal("question") }),
    ]),
    deadline: z.number().describe("Epoch milliseconds."),
    outcome: inquiryOutcomeSchema.nullable(),
    answer: z.string().nullable(),
  })
  .describe("A permission request or a question, put to the user.");
export type Inquiry = z.infer<typeof inquirySchema>;

export const limitHoldSchema = z.object({
  reason: z.literal("usage_limit"),
  turn: z.string().describe("The one that met it, and is first in the queue again."),
  agent: z.string(),
  model: z.string().nullable(),
  since: z.number().describe("When the limit was first met, in epoch milliseconds."),
  triedAt: z.number().describe("When it was last met. The next try is at most 6 hours later."),
  until: z.number().describe("When the limit is expected to end, and the first queued turn runs."),
  resetIsKnown: z.boolean().describe("If not, each wait is longer than the last, up to an hour."),
  otherAgent: z.string().nullable().describe("One that the thread could be switched to."),
});
export type LimitHold = z.infer<typeof limitHoldSchema>;

export const holdSchema = z
  .discriminatedUnion("reason", [
    z.object({ reason: z.literal("stopped") }).describe("It waits for `start`, or a new request."),
    z.object({ reason: z.literal("terminal") }).describe("Its session is open in a terminal."),
    limitHoldSchema,
  ])
  .describe("Why a thread starts no turn. Its queue is kept, in order.");
export type Hold = z.infer<typeof holdSchema>;

export const threadSchema = z.object({
  name: z.string(),
  title: z.string().nullable().describe("The start of its first request, if it has had one."),
  agent: z.string(),
  model: z.string().nullable().describe("Null for the agent's own."),
  cwd: z.string(),
  worktreeOf: z.string().nullable().describe("If cwd is a checkout of its own: of which folder."),
  access: threadAccessSchema.nullable().describe("No turn gets more. Null for the agent's own."),
  sessionId: z.string().nullable().describe("The runtime's id of the latest session."),
  state: z
    .enum(["idle", "running", "waiting", "held"])
    .describe("waiting: for the user's answer. held: its queue waits, and `holds` says why."),
  holds: z.array(holdSchema),
  runningTurn: z.string().nullable(),
  queuedTurns: z.int(),
  inquiries: z.array(inquirySchema).describe("Those that wait for an answer."),
  createdAt: z.number(),
  updatedAt: z.number(),
});
export type Thread = z.infer<typeof threadSchema>;

/** For a new thread that works in a throwaway checkout of a ref, in place of its directory. */
export interface CheckoutRequest {
  ref: string;
  /** A folder's name. The checkouts of one group share a limit. */
  group: string;
}

/** How a turn's notice begins if its checkout was not removed. */
export const KEPT_CHECKOUT_NOTICE = "The throwaway checkout was kept";

/** A turn has this notice for as long as it is true. */
export const IN_TERMINAL_NOTICE =
  "This thread's session is open in a terminal, so this request waits until that program ends.";
