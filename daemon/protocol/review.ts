import * as z from "zod";
import { fileChangeSchema } from "./coding";

export const severitySchema = z.enum(["low", "medium", "high", "critical"]);
export type Severity = z.infer<typeof severitySchema>;

export const standingSchema = z
  .enum(["unjudged", "agreed", "disputed"])
  .describe("What the seat that did not raise it makes of it.");

export const reproductionSchema = z
  .object({
    command: z.string(),
    files: z.array(z.object({ path: z.string(), content: z.string() })),
    expect: z.string().describe("The words of the output that show it."),
    exitCode: z.int().nullable(),
    output: z.string().describe("Of a long output, the part around those words."),
  })
  .describe("The daemon ran this command on a clean copy, with these files added.");
export type Reproduction = z.infer<typeof reproductionSchema>;

/** One entry of a review's list. */
export const codeFindingSchema = z.object({
  id: z
    .string()
    .describe("P1, P2, ...: its place in the list, which is final once it is approved."),
  file: z.string(),
  line: z.int(),
  quote: z.string().describe("The daemon found these words at that line of the snapshot."),
  severity: severitySchema,
  text: z.string(),
  raisedBy: z.enum(["initiator", "peer"]),
  standing: standingSchema,
  objection: z.string().nullable().describe("Why the other seat disputes it."),
  title: z.string(),
  reproduction: reproductionSchema.nullable().describe("Null: it is known only by reading."),
  foundByBoth: z.boolean(),
  item: z.string().describe("Its id on the ledger."),
  carriedFrom: z
    .string()
    .optional()
    .describe("If an earlier review raised it: that review's id and its item, as in 3f2a/A1."),
  dismissed: z.string().optional().describe("The user's reason, if they have dismissed it since."),
});
export type CodeFinding = z.infer<typeof codeFindingSchema>;

export const unreadSchema = z.object({
  path: z.string(),
  reason: z.enum(["size", "generated", "binary", "lfs", "submodule", "left_out"]),
  addedLines: z.int().optional(),
  removedLines: z.int().optional(),
});
export type Unread = z.infer<typeof unreadSchema>;

export const coverageSchema = z.object({
  name: z.string().nullable().describe("What was named for review, unless it is the checkout."),
  staged: z.boolean().describe("The uncommitted changes are only those that were staged."),
  unread: z
    .array(unreadSchema)
    .describe("Changed files whose diff the agents were not given. Both were given all the rest."),
  readEarlier: z
    .object({ reviews: z.array(z.string()), files: z.array(z.string()) })
    .describe("Of these files, the agents were given only what is new since those reviews."),
});
export type Coverage = z.infer<typeof coverageSchema>;

export const pushTargetSchema = z.strictObject({
  remote: z.string().describe("Its name, or its address."),
  ref: z.string().describe("The full name of the ref there."),
  commit: z.string().nullable().describe("Where that ref is now; null if it is new."),
});
export type PushTarget = z.infer<typeof pushTargetSchema>;

/** The repository as a report or a review saw it. */
export const snapshotSchema = z.object({
  repository: z.string(),
  commit: z.string(),
  uncommittedOn: z
    .string()
    .nullable()
    .describe("If the commit was made to hold uncommitted changes: the HEAD that they were on."),
  base: z.string().nullable().describe("For a review: what the commit is compared with."),
  files: z.array(fileChangeSchema).describe("For a review: what differs from the base."),
  coverage: coverageSchema.optional().describe("For a review."),
});
export type SnapshotInfo = z.infer<typeof snapshotSchema>;
