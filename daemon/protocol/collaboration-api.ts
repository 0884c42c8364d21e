import * as z from "zod";
import { checkNameSchema } from "./coding";
import {
  actorSchema,
  budgetSchema,
  depthSchema,
  detailSchema,
  ledgerItemSchema,
  messageSchema,
  modeSchema,
  phaseSchema,
  seatSchema,
  seatTurnSchema,
  statusSchema,
  summarySchema,
  versionInfoSchema,
} from "./collaboration";
import { defineMethod } from "./method";
import { pushTargetSchema } from "./review";
import { liveTurnSchema, turnEventSchema } from "./turn";

export const MAX_USER_TEXT_CHARS = 50_000;
export const MAX_SOURCE_FILES = 100;
export const MAX_QUOTE_CHARS = 1000;

export const collaborationIdSchema = z
  .string()
  .trim()
  .min(1)
  .describe(
    "A collaboration's id. Its first few characters are enough, if no other id begins with them.",
  );
const id = collaborationIdSchema;
const shellCommand = z.string().trim().max(10_000);
const folder = z.string().min(1).describe("An absolute path.");
const byId = z.strictObject({ id });
const userText = z.string().trim().min(1).max(MAX_USER_TEXT_CHARS);
const idempotencyKey = z
  .string()
  .min(1)
  .max(200)
  .optional()
  .describe("A request repeated with the same key takes effect once.");

/** Each takes the place of the config's, and of what would be proposed. */
export const givenCommands = {
  testCommand: shellCommand.min(1).optional(),
  setupCommand: shellCommand.optional().describe("Empty for none."),
  buildCommand: shellCommand.optional().describe("Runs before the tests, without the network."),
  checks: z
    .record(checkNameSchema, shellCommand)
    .optional()
    .describe("Further commands that must pass, by name. An empty one removes that check."),
};

export const searchPathSchema = z
  .string()
  .max(100_000)
  .optional()
  .describe("The caller's PATH, on which commands find their programs. Default: the daemon's.");

const revision = z.string().trim().min(1).max(1000);

const reviewSubjects = {
  staged: z.boolean().optional().describe("Review only the staged changes."),
  commit: revision.optional().describe("Review this one commit."),
  range: revision.optional().describe("Review what B adds to A, given as A..B."),
  head: revision.optional().describe("Review another branch, since the base."),
  prNumber: z.int().min(1).optional().describe("Fetch and review this pull or merge request."),
  fresh: z.boolean().optional().describe("Read again what earlier reviews have read."),
  indexFile: z
    .string()
    .optional()
    .describe("With staged, in a hook: the index of the commit, from the root."),
  pushTo: pushTargetSchema.optional().describe("With head, in a hook: review what a push adds."),
};

/** The parameters of a start that only a Git hook can give. */
export const HOOK_PARAMS = { indexFile: true, pushTo: true } as const;

const seatChoice = z.strictObject({
  agent: z.string().optional(),
  model: z.string().optional(),
  effort: z.string().optional(),
});

const commentAnchor = z.strictObject({
  line: z.int().min(1),
  version: z.int().min(1).optional().describe("Of the draft. Default: the latest."),
  quote: z.string().max(MAX_QUOTE_CHARS).optional().describe("In the draft, by default the line."),
  file: z
    .strictObject({
      path: z.string().min(1).max(4096),
      commit: z.string().regex(/^[0-9a-f]{40,64}$/),
    })
    .optional()
    .describe("For a line of the code. The commit is one that coding/changes gave."),
});

/** They take only a run's id. Each surface offers all that are listed here. */
const controlMethods = {
  pause: defineMethod(
    "collaboration/pause",
    "Pause a run. Use `continue` to resume it.",
    byId,
    summarySchema,
  ),
  continue: defineMethod(
    "collaboration/continue",
    "Resume a run that is paused or stopped without approval. In the second case it gets a new budget.",
    byId,
    summarySchema,
  ),
  cancel: defineMethod(
    "collaboration/cancel",
    "Cancel a run. It cannot be resumed afterwards.",
    byId,
    summarySchema,
  ),
};
export type Control = keyof typeof controlMethods;
export const CONTROLS = Object.keys(controlMethods) as Control[];

const startRequest = z.strictObject({
  goal: userText.optional().describe("Needed, except for a review and for fixing its findings."),
  mode: modeSchema.optional().describe("Default: report, or what follows from `from`."),
  depth: depthSchema
    .optional()
    .describe(
      `${depthSchema.description ?? ""} Default: quick for a follow-up, standard with a repository, otherwise thorough.`,
    ),
  from: id
    .optional()
    .describe("A completed run to follow up. From a review, it starts a coding run."),
  findings: z
    .array(z.string())
    .min(1)
    .max(100)
    .optional()
    .describe("With `from` a review: which to fix. Default: those that both stand behind."),
  update: z
    .boolean()
    .optional()
    .describe("With `from` a coding run: bring its change up to date with the checkout."),
  initiator: seatChoice.default({}),
  peer: seatChoice.default({}),
  sources: z
    .array(z.string())
    .max(MAX_SOURCE_FILES)
    .default([])
    .describe("Absolute paths of text, PDF and Word files, images and folders."),
  requireEvidence: z.boolean().default(true).describe("For a report."),
  repository: z
    .string()
    .optional()
    .describe("An absolute path. Coding and a review need one; a report may have one."),
  base: z
    .string()
    .optional()
    .describe(
      "Coding: the commit to start from (default: the checkout as it is, with its uncommitted work). Review: where the branch starts. Report: the commit to read.",
    ),
  uncommitted: z
    .boolean()
    .optional()
    .describe(
      "Whether a review covers uncommitted changes. True with no base: only those. Default: those and the branch's commits, or with a base, only the commits.",
    ),
  ...reviewSubjects,
  web: z.boolean().optional().describe("Web access. Default: only without a repository."),
  ...givenCommands,
  searchPath: searchPathSchema,
  budget: budgetSchema.partial().strict().default({}),
  workspace: z.string().optional(),
  idempotencyKey,
});

export const collaborationMethods = {
  start: defineMethod(
    "collaboration/start",
    "Start a collaboration, once both agents are known to be installed and logged in. If the same content has had the same review, it gives that run instead.",
    startRequest,
    summarySchema,
  ),
  check: defineMethod(
    "collaboration/check",
    "Refuse a request as collaboration/start would, or say what its run would have. No run is stored.",
    startRequest,
    summarySchema.pick({ agents: true, depth: true, budget: true }).extend({
      hasUncommitted: z.boolean().describe("The agents would be given uncommitted work."),
      changedFiles: z.int().describe("How many a review would cover."),
    }),
  ),
  demo: defineMethod(
    "collaboration/demo",
    "Start a collaboration of two scripted workers, which needs no login.",
    z.strictObject({
      mode: modeSchema.exclude(["review"]).default("report"),
      workspace: z.string().optional(),
    }),
    summarySchema,
  ),
  list: defineMethod(
    "collaboration/list",
    "List collaborations, newest first. A run must meet every filter that is given.",
    z.strictObject({
      limit: z.int().min(1).max(500).default(50),
      cursor: z.string().optional().describe("nextCursor of the page before."),
      workspace: z
        .union([folder, z.array(folder).max(200)])
        .optional()
        .describe("Only runs that were started in, or whose repository is in, these folders."),
      elsewhere: z.boolean().default(false).describe("With workspace: all the other runs."),
      text: z
        .string()
        .max(1000)
        .optional()
        .describe("Words that the goal has all of, in any letter case."),
      status: z
        .union([statusSchema, z.array(statusSchema).min(1)])
        .optional()
        .describe("Any of these."),
      mode: modeSchema.optional(),
      repository: folder.optional().describe("Only runs on the checkout that holds this folder."),
    }),
    z.object({ collaborations: z.array(summarySchema), nextCursor: z.string().nullable() }),
  ),
  summary: defineMethod("collaboration/summary", "Where one run stands.", byId, summarySchema),
  get: defineMethod("collaboration/get", "One run in full.", byId, detailSchema),
  messages: defineMethod(
    "collaboration/messages",
    "What the agents and the user said, oldest first.",
    z.strictObject({
      id,
      after: z.string().optional().describe("A message id."),
      limit: z.int().min(1).max(1000).default(1000),
    }),
    z.object({ messages: z.array(messageSchema), more: z.boolean() }),
  ),
  turns: defineMethod(
    "collaboration/turns",
    "Every turn of a run, oldest first.",
    byId,
    z.object({ turns: z.array(seatTurnSchema) }),
  ),
  live: defineMethod(
    "collaboration/live",
    "What the running turns have streamed so far. It is gone when they end.",
    byId,
    z.object({ turns: z.array(liveTurnSchema) }),
  ),
  draft: defineMethod(
    "collaboration/draft",
    "One version of the draft, by default the latest.",
    z.strictObject({ id, version: z.int().min(1).optional() }),
    versionInfoSchema.extend({ content: z.string(), diff: z.string() }),
  ),
  artifact: defineMethod(
    "collaboration/artifact",
    "The result so far. Only the kind `final` was approved by both agents.",
    byId,
    z.object({
      id: z.string(),
      status: statusSchema,
      kind: z.enum(["final", "best-effort", "draft"]),
      path: z.string(),
      content: z.string(),
    }),
  ),
  verify: defineMethod(
    "collaboration/verify",
    "Check a completed run's folder, as it is on disk, against its receipt.",
    byId,
    z.object({
      ok: z.boolean(),
      checks: z.array(z.object({ name: z.string(), passed: z.boolean(), detail: z.string() })),
      scripted: z.boolean(),
      note: z.string(),
    }),
  ),
  say: defineMethod(
    "collaboration/say",
    "Guide both agents. It voids a review in progress.",
    z.strictObject({ id, text: userText, idempotencyKey }),
    messageSchema,
  ),
  comment: defineMethod(
    "collaboration/comment",
    "Comment on a line, or reply to a ledger item. It voids a review in progress, and blocks the gate until an agent answers.",
    z
      .strictObject({
        id,
        text: userText,
        anchor: commentAnchor.optional(),
        replyTo: z.string().trim().min(1).optional().describe("A ledger item, such as F1."),
      })
      .refine(
        ({ anchor, replyTo }) => !anchor || replyTo === undefined,
        "Give anchor or replyTo, not both.",
      ),
    ledgerItemSchema,
  ),
  decide: defineMethod(
    "collaboration/decide",
    "Answer an agent's question or settle a ledger item, on the record. It approves nothing.",
    z.strictObject({ id, item: z.string().trim().min(1), text: userText }),
    summarySchema,
  ),
  dismiss: defineMethod(
    "collaboration/dismiss",
    "Dismiss a finding of a completed review. It no longer fails a hook, and later reviews leave it out.",
    z.strictObject({
      id,
      finding: z.string().trim().min(1).describe("Such as P1."),
      reason: userText.max(MAX_QUOTE_CHARS).default("No reason was given."),
      undo: z.boolean().default(false).describe("Take the dismissal back."),
    }),
    summarySchema,
  ),
  ...controlMethods,
};

export const collaborationEventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("status"), status: statusSchema, text: z.string() }),
  z.object({ type: z.literal("phase"), phase: phaseSchema }),
  z.object({ type: z.literal("turn_started"), seat: seatSchema, turnId: z.string() }),
  z.object({
    type: z.literal("turn_ended"),
    seat: seatSchema,
    turnId: z.string(),
    outcome: z.enum(["completed", "interrupted", "failed"]),
    tokens: z.number(),
  }),
  z.object({
    type: z.literal("activity"),
    kind: z.enum([
      "scope",
      "message",
      "version",
      "evidence",
      "ledger",
      "verdict",
      "commit",
      "run",
      "notice",
    ]),
    actor: actorSchema.nullable(),
    ref: z.string().nullable().describe("The id of the message, version, item, commit or run."),
    text: z.string().describe("One line about it."),
  }),
  z
    .object({
      type: z.literal("stream"),
      seat: seatSchema,
      turnId: z.string(),
      event: turnEventSchema,
    })
    .describe("Live text and progress. Never stored."),
  z
    .object({ type: z.literal("output"), run: z.int(), line: z.string() })
    .describe("The latest line of a command of the daemon's own. Never stored."),
  z
    .object({ type: z.literal("tree_changed"), seat: seatSchema })
    .describe("A tool, a command or a merge may have changed that seat's files. Never stored."),
]);
export type CollaborationEvent = z.infer<typeof collaborationEventSchema>;
