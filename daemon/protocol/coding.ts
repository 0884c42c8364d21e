import * as z from "zod";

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
  kind: z.enum(["failing_base", "dependencies", "test_script", "commands", "unseen"]),
  fingerprint: z.string().describe("Of exactly what was consented to."),
  granted: z.boolean().nullable(),
});
export type Consent = z.infer<typeof consentSchema>;

export const checkNameSchema = z
  .string()
  .regex(/^[A-Za-z][\w-]{0,39}$/, 'a name is a letter, then up to 39 letters, digits, "-" or "_".');

export const testTallySchema = z.object({
  ran: z.int().nullable().describe("Null if the runner does not say."),
  failed: z.int().describe("0 unless the runner gives a result for each test."),
  newlyFailed: z.int().describe("Those of them that did not fail on the base."),
  failures: z.array(z.string()).describe("The first few, new ones first."),
  fewer: z.int().describe("How many fewer ran than on the base."),
  vanished: z.int().describe("Tests that did not run, though the change does not remove them."),
  missing: z.array(z.string()).describe("The first few of those."),
  stoppedEarly: z.boolean().describe("A failure may have kept other tests from running."),
});
export type TestTally = z.infer<typeof testTallySchema>;

export const testStandingSchema = z.object({
  commit: z.string(),
  kind: z
    .enum(["proved", "loaded", "unseen", "not_covered"])
    .describe(
      "proved: the tests fail without the change. loaded: they fail only if its source is garbage. unseen: they pass even then. not_covered: it has no source.",
    ),
  unseen: z.array(z.string()).describe("The source files that no test loads."),
  unprobed: z.array(z.string()).describe("Changed code that was not tried as garbage by itself."),
  unloadedTests: z.array(z.string()).describe("Changed test files that the command never loads."),
  endsTests: z
    .array(z.string())
    .optional()
    .describe(
      "Changed code with a new exit with 0 that the tests reach, where nothing counts them.",
    ),
});
export type Standing = z.infer<typeof testStandingSchema>;

/** A field that is new since 0.1.0 is optional and comes last, so that older receipts still verify. */
export const commandRunSchema = z.object({
  id: z.int(),
  purpose: z
    .enum(["setup", "base", "gate", "agent", "build", "check", "probe", "reproduction", "hook"])
    .describe(
      "base and gate: the daemon's own test runs, on a fresh checkout. probe: the same on a spoiled copy of the change, where failing is good. reproduction: it fails if it shows the fault. hook: a commit hook of the user's, when they adopt.",
    ),
  tree: z.enum([...treeNameSchema.options, "fresh"]),
  command: z.string(),
  commit: z.string().describe("For an agent's command, the commit that its edits began from."),
  step: z.int(),
  outcome: z.enum([
    "running",
    "passed",
    "failed",
    "no_tests",
    "timed_out",
    "interrupted",
    "known_failures",
  ]),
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
  name: z.string().optional().describe("Of a check or a finding; for a probe, what was spoiled."),
  built: z.string().optional().describe("What ran first, to build that commit."),
  tests: testTallySchema.optional(),
});
export type CommandRun = z.infer<typeof commandRunSchema>;

/** The part of a candidate that is code. */
export const codeCandidateSchema = z.object({
  repository: z.string(),
  base: z.string(),
  commit: z.string().describe("The integration of both seats' work."),
  testCommand: z.string().describe("Empty while none is known."),
  setupCommand: z.string().nullable(),
  notices: z.array(changeNoticeSchema),
  consents: z.array(consentSchema),
  folder: z.string().optional().describe("Where the commands run, unless at the root."),
  buildCommand: z.string().optional(),
  checks: z.record(z.string(), z.string()).optional(),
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
  standing: testStandingSchema.optional().describe("Whether the tests see the change."),
});

const stepSchema = z.object({ base: z.string(), commit: z.string() });

export const adoptionSchema = z.object({
  as: z.enum(["commit", "merge", "patch", "apply"]),
  approved: z.boolean(),
  commit: z.string().nullable(),
  branch: z.string().nullable(),
  file: z.string().nullable(),
  baseMoved: z
    .object({ head: z.string(), newCommits: z.int(), containsBase: z.boolean() })
    .nullable()
    .describe("Set if the checkout has left the base."),
  withUncommitted: z
    .boolean()
    .default(false)
    .describe("Beneath the commit is one with the checkout's uncommitted work."),
  at: z.number(),
  tested: z.string().optional().describe("What the tests showed."),
  caveats: z.array(z.string()).optional(),
  result: z.string().optional().describe("The run's commit that was adopted."),
  alreadyThere: z.boolean().optional().describe("The change was there, so nothing was changed."),
  conflicts: z
    .array(z.string())
    .optional()
    .describe("Files that were left with conflicts, or that the patch does not fit."),
  replaced: z
    .array(z.string())
    .optional()
    .describe("Files where the user's edits stand in the place of an earlier run's."),
  hooks: z
    .object({
      ran: z.array(z.string()),
      notRun: z.array(z.string()),
      withheld: z.array(z.string()).describe("Hook files whose changes the hooks ran without."),
      rewrote: z.array(z.string()).describe("The files that the hooks changed."),
      rewroteMessage: z.boolean(),
    })
    .optional(),
  signed: z.boolean().optional(),
  pullRequest: z.string().optional().describe("Its address."),
  undo: z
    .object({ working: stepSchema, index: stepSchema.optional(), branch: stepSchema.optional() })
    .optional()
    .describe("The checkout before and after, as commits in the bridge's own repository."),
  undoneAt: z.number().optional(),
});
export type Adoption = z.infer<typeof adoptionSchema>;

export const codeDetailSchema = codeRecordSchema.extend({
  worktrees: z
    .array(z.object({ name: treeNameSchema, path: z.string() }))
    .describe("Empty until they are made, and after clean."),
  adoptions: z.array(adoptionSchema),
});
export type CodeDetail = z.infer<typeof codeDetailSchema>;

export const commandsSchema = z.object({
  folder: z.string().describe("Where they run, from the repository's root."),
  setup: z.string().nullable(),
  build: z.string().nullable(),
  test: z.string(),
  checks: z.record(z.string(), z.string()),
});

const trialPlanSchema = z.object({
  folder: z.string().describe("The project's folder, as an absolute path."),
  commands: commandsSchema,
  testFrom: z.string(),
});

const trialStepSchema = commandRunSchema
  .pick({ purpose: true, command: true, name: true, outcome: true, durationMs: true, tests: true })
  .extend({
    tail: z.string().describe("The end of its output, unless it passed."),
    logFile: z.string(),
  });

export const trialSchema = trialPlanSchema.extend({
  ok: z.boolean(),
  steps: z.array(trialStepSchema),
  notes: z.array(z.string()),
  problem: z.string().nullable().describe("The cause of a failure, and what would mend it."),
});
export type Trial = z.infer<typeof trialSchema>;

export const trialEventSchema = z
  .discriminatedUnion("type", [
    trialPlanSchema.extend({ type: z.literal("planned") }),
    trialStepSchema
      .pick({ purpose: true, command: true, name: true })
      .extend({ type: z.literal("started") }),
    z.object({ type: z.literal("output"), line: z.string() }),
    trialStepSchema.extend({ type: z.literal("ended") }),
  ])
  .describe("The progress of coding/trial. Never stored.");
export type TrialEvent = z.infer<typeof trialEventSchema>;
