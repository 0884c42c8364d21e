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
});
export type CodeFinding = z.infer<typeof codeFindingSchema>;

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
});
export type SnapshotInfo = z.infer<typeof snapshotSchema>;
