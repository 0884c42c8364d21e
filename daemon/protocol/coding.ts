import { z } from "zod";

export const treeNameSchema = z.enum(["initiator", "peer", "integration"]);

export const fileChangeSchema = z.object({
  status: z.enum(["added", "deleted", "modified", "renamed"]),
  path: z.string(),
  oldPath: z.string().describe("The same as path, unless it was renamed."),
  binary: z.boolean(),
  addedLines: z.int(),
  removedLines: z.int(),
});
export type ChangedFile = z.infer<typeof fileChangeSchema>;

export const changeNoticeSchema = z
  .object({
    kind: z.enum([
      "tests_removed",
      "tests_skipped",
      "runner_config",
      "test_script",
      "dependencies",
    ]),
    path: z.string(),
    detail: z.string(),
  })
  .describe("A way in which the change bears on its own tests.");

export const consentSchema = z.object({
  item: z.string().describe("The question on the ledger that asks for it."),
  kind: z.enum(["failing_base", "dependencies", "test_script"]),
  fingerprint: z.string().describe("Of exactly what was consented to."),
  granted: z.boolean().nullable(),
});
export type Consent = z.infer<typeof consentSchema>;

export const commandRunSchema = z.object({
  id: z.int(),
  purpose: z
    .enum(["setup", "base", "gate", "agent"])
    .describe("base and gate: the daemon's own test runs, on a fresh checkout."),
  tree: z.enum([...treeNameSchema.options, "fresh"]),
  command: z.string(),
  commit: z.string().describe("For an agent's command, the commit that its edits began from."),
  step: z.int(),
  outcome: z.enum(["running", "passed", "failed", "no_tests", "timed_out", "interrupted"]),
  exitCode: z.int().nullable(),
  durationMs: z.number(),
  sandbox: z.enum(["bubblewrap", "seatbelt", "none"]),
  grants: z.object({
    network: z.boolean(),
    variables: z.array(z.string()).describe("Names only."),
    copies: z.array(z.string()),
    readOnly: z.array(z.string()),
    ports: z.array(z.int()),
  }),
  startedAt: z.number(),
});
export type CommandRun = z.infer<typeof commandRunSchema>;

/** The part of a candidate that is code. */
export const codeCandidateSchema = z.object({
  repository: z.string(),
  base: z.string(),
  commit: z.string().describe("The integration of both seats' work."),
  testCommand: z.string(),
  setupCommand: z.string().nullable(),
  notices: z.array(changeNoticeSchema),
  consents: z.array(consentSchema),
});

export const codeRecordSchema = codeCandidateSchema.extend({
  uncommittedOn: z
    .string()
    .nullable()
    .describe("If the base holds changes that were uncommitted: the HEAD that they were on."),
  testCommandFrom: z.string().describe("Where the test command came from, in words."),
  files: z.array(fileChangeSchema).describe("Changed between the base and the commit."),
  conflict: z
    .object({ seat: z.enum(["initiator", "peer"]), paths: z.array(z.string()) })
    .nullable(),
  warnings: z.array(z.string()).describe("What the worktrees lack."),
  runs: z.array(commandRunSchema),
});

export const adoptionSchema = z.object({
  as: z.enum(["commit", "merge", "patch", "apply"]),
  approved: z.boolean(),
  commit: z.string().nullable(),
  branch: z.string().nullable(),
  file: z.string().nullable(),
  baseMoved: z
    .object({ head: z.string(), newCommits: z.int(), containsBase: z.boolean() })
    .nullable()
    .describe("Set if the checkout has left the base: the tests did not see its other commits."),
  withUncommitted: z
    .boolean()
    .default(false)
    .describe("Beneath the commit is one that holds what was uncommitted in the checkout."),
  at: z.number(),
});
export type Adoption = z.infer<typeof adoptionSchema>;

export const codeDetailSchema = codeRecordSchema.extend({
  worktrees: z
    .array(z.object({ name: treeNameSchema, path: z.string() }))
    .describe("Empty until they are made, and after clean."),
  adoptions: z.array(adoptionSchema),
});
export type CodeDetail = z.infer<typeof codeDetailSchema>;
