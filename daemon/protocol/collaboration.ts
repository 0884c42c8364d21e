import * as z from "zod";
import { codeDetailSchema } from "./coding";
import { codeFindingSchema, reproductionSchema, snapshotSchema } from "./review";
import { failureSchema, tokenUsageSchema } from "./turn";

const time = z.number().describe("Epoch milliseconds.");

export const seatSchema = z.enum(["initiator", "peer"]);
export type Seat = z.infer<typeof seatSchema>;

export const actorSchema = z
  .enum(["initiator", "peer", "user", "bridge"])
  .describe("The bridge itself only asks for the user's consent.");
export type Actor = z.infer<typeof actorSchema>;

export const modeSchema = z.enum(["report", "collaborative_coding", "review"]);
export type Mode = z.infer<typeof modeSchema>;
export const DEFAULT_MODE: Mode = "report";

export const depthSchema = z
  .enum(["quick", "standard", "thorough"])
  .describe(
    "quick (2 turns): one writes, and the other attacks. standard (4): both analyse first, sealed. thorough (9 or 10): they also agree on a scope, argue, and both review.",
  );
export type Depth = z.infer<typeof depthSchema>;

export const statusSchema = z.enum([
  "running",
  "waiting",
  "paused",
  "completed",
  "degraded",
  "cancelled",
]);
export type Status = z.infer<typeof statusSchema>;

export const phaseSchema = z.enum([
  "scope",
  "analysis",
  "exchange",
  "draft",
  "review",
  "revise",
  "done",
]);
export type Phase = z.infer<typeof phaseSchema>;

export const causeSchema = z
  .object({ code: z.string(), message: z.string() })
  .describe("Why a run is waiting, paused or degraded, and what to do about it.");
export type Cause = z.infer<typeof causeSchema>;

export const budgetSchema = z.object({
  turns: z.int().min(1).max(1000),
  rounds: z.int().min(1).max(100).describe("Review rounds."),
  retries: z.int().min(0).max(20).describe("Repeats of one step that failed or was left undone."),
  tokens: z.int().min(1).describe("Uncached input and output, of both seats."),
  timeMs: z.int().min(1).describe("Time while agents work."),
});
export type Budget = z.infer<typeof budgetSchema>;

export const spentSchema = z.object({
  turns: z.int(),
  rounds: z.int(),
  tokens: z.number(),
  timeMs: z.number(),
});
export type Spent = z.infer<typeof spentSchema>;

export const scopeSchema = z.object({
  questions: z.array(z.string()),
  sections: z.array(z.string()),
  criteria: z.array(z.string()),
});
export type Scope = z.infer<typeof scopeSchema>;

export const seatInfoSchema = z.object({
  seat: seatSchema,
  agent: z.string(),
  runtime: z.string(),
  runtimeVersion: z.string(),
  scripted: z.boolean(),
  confined: z.boolean(),
  webSearch: z.boolean(),
  sessionId: z.string().nullable(),
  model: z.string().nullable(),
  effort: z.string().nullable().describe("Null: the runtime's default, which it did not name."),
  usage: tokenUsageSchema,
});
export type SeatInfo = z.infer<typeof seatInfoSchema>;

export const messageSchema = z.object({
  id: z.string().describe("M1, M2, ..."),
  author: actorSchema,
  kind: z.enum(["analysis", "note", "question", "challenge", "reply", "guidance"]),
  text: z.string(),
  replyTo: z.string().nullable(),
  pending: z.boolean().describe("It needs a reply and has none yet."),
  phase: phaseSchema,
  createdAt: time,
});
export type Message = z.infer<typeof messageSchema>;

export const seatTurnSchema = z.object({
  id: z.string(),
  seat: seatSchema,
  phase: phaseSchema,
  step: z.int().describe("Turns that work side by side, or repeat one another, share a step."),
  outcome: z
    .enum(["completed", "interrupted", "failed"])
    .nullable()
    .describe("Null while it runs."),
  failure: failureSchema.nullable(),
  startedAt: time,
  endedAt: time.nullable(),
  prose: z
    .string()
    .optional()
    .describe("Its closing words or, if it did not complete, what it had written."),
});
export type SeatTurnInfo = z.infer<typeof seatTurnSchema>;

export const versionInfoSchema = z.object({
  version: z.int(),
  baseVersion: z.int(),
  author: seatSchema,
  reason: z.string(),
  sha256: z.string(),
  createdAt: time,
});
export type VersionInfo = z.infer<typeof versionInfoSchema>;

export const evidenceSchema = z.object({
  id: z.string().describe("E1, E2, ...; the draft cites it as [E1]."),
  addedBy: seatSchema,
  claim: z.string(),
  source: z.string().describe("A URL, a file that the user supplied, or another reference."),
  file: z.object({ path: z.string(), line: z.int() }).nullable().describe("In the snapshot."),
  quote: z.string(),
  quoteChecked: z.boolean().describe("The daemon itself found the quotation in the source."),
  researched: z.boolean().describe("That seat fetched or read this very source."),
  searched: z.boolean().describe("That seat had run a web search."),
  check: z
    .object({
      by: seatSchema,
      result: z.enum(["supported", "unsupported", "unreachable"]),
      note: z.string(),
      researched: z.boolean(),
      searched: z.boolean(),
      checkedAt: time,
    })
    .nullable(),
  createdAt: time,
  reproduction: reproductionSchema.optional().describe("Without one, it is known by reading."),
});
export type Evidence = z.infer<typeof evidenceSchema>;

export const ledgerItemSchema = z.object({
  id: z
    .string()
    .describe(
      "The kind's initial and a number: F1, D1, U1, T1, C1, Q1. A problem is A1 or B1 in a review, by its seat, and P1 in the run that fixes it.",
    ),
  kind: z
    .enum(["finding", "disagreement", "uncertainty", "task", "comment", "question", "problem"])
    .describe(
      "A question is for the user. A finding is about the candidate; a problem is a review's finding about code.",
    ),
  raisedBy: actorSchema,
  text: z.string(),
  blocking: z.boolean(),
  assignee: seatSchema.nullable(),
  anchor: z
    .object({
      version: z.int(),
      line: z.int(),
      quote: z.string(),
      file: z.object({ path: z.string(), commit: z.string() }).optional(),
    })
    .nullable()
    .describe("A line of that draft version or, with file, of the code."),
  assessment: codeFindingSchema
    .pick({ severity: true, standing: true, objection: true })
    .extend({
      title: z.string().optional(),
      reproduction: reproductionSchema.optional(),
      foundByBoth: z.boolean().optional(),
      carriedFrom: codeFindingSchema.shape.carriedFrom,
    })
    .nullable()
    .describe("Of a problem."),
  responses: z.array(z.object({ by: actorSchema, text: z.string() })),
  status: z.enum(["open", "closed", "dissent"]),
  resolution: z.string().nullable(),
  closedBy: actorSchema.nullable(),
  createdAt: time,
});
export type LedgerItem = z.infer<typeof ledgerItemSchema>;

export const decisionSchema = z.object({
  id: z.string(),
  by: actorSchema,
  item: z.string().nullable().describe("The ledger item that it settles."),
  text: z.string(),
  createdAt: time,
});
export type Decision = z.infer<typeof decisionSchema>;

export const verdictSchema = z.object({
  seat: seatSchema,
  candidateId: z.string(),
  turnId: z.string(),
  version: z.int(),
  round: z.int(),
  verdict: z.enum(["approve", "revise", "could_not_review"]),
  summary: z.string(),
  createdAt: time,
});
export type Verdict = z.infer<typeof verdictSchema>;

export const gateCheckSchema = z.object({
  name: z.string(),
  title: z.string(),
  passed: z.boolean(),
  todos: z.array(z.object({ seat: actorSchema, text: z.string() })),
});
export type GateCheck = z.infer<typeof gateCheckSchema>;

export const summarySchema = z.object({
  id: z.string(),
  status: statusSchema,
  dir: z.string().describe("The export folder."),
  mode: modeSchema,
  depth: depthSchema,
  goal: z.string(),
  phase: phaseSchema,
  cause: causeSchema.nullable(),
  resumeAt: time.nullable().describe("When a run paused by a usage limit goes on by itself."),
  workspace: z.string().nullable().describe("The folder that it was started from."),
  repository: z.string().nullable(),
  follows: z.string().nullable().describe("The run that it follows up."),
  agents: z.object({ initiator: z.string(), peer: z.string() }),
  scripted: z.boolean().describe("A scripted worker holds a seat."),
  caveats: z
    .array(z.string())
    .describe("What the user should know before relying on the result. Show them wherever it is."),
  tested: z
    .string()
    .nullish()
    .describe("For a change that has been tested: what the tests showed."),
  challenge: z.string().nullable().describe("Once it is approved: what the second agent changed."),
  usage: z.object({ initiator: tokenUsageSchema, peer: tokenUsageSchema }),
  working: z.array(seatSchema),
  draftVersion: z.int().describe("0 until there is a draft."),
  budget: budgetSchema,
  spent: spentSchema,
  createdAt: time,
  updatedAt: time,
});
export type Summary = z.infer<typeof summarySchema>;

export const detailSchema = summarySchema.extend({
  seats: z.array(seatInfoSchema),
  scope: scopeSchema.nullable(),
  synthesizer: seatSchema,
  gate: z.array(gateCheckSchema),
  versions: z.array(versionInfoSchema),
  evidence: z.array(evidenceSchema),
  ledger: z.array(ledgerItemSchema),
  decisions: z.array(decisionSchema),
  verdicts: z.array(verdictSchema),
  code: codeDetailSchema.nullable(),
  snapshot: snapshotSchema.nullable(),
  overview: z.string().nullable().describe("The words with which a review opens."),
  findings: z
    .array(codeFindingSchema)
    .describe("The list of a review; approved only if it is completed."),
  sources: z
    .array(z.string())
    .optional()
    .describe("The names of the user's files, in source/ of its folder."),
});
export type Detail = z.infer<typeof detailSchema>;
