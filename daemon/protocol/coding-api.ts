import * as z from "zod";
import {
  adoptionSchema,
  commandsSchema,
  fileChangeSchema,
  treeNameSchema,
  trialSchema,
} from "./coding";
import { summarySchema } from "./collaboration";
import {
  collaborationIdSchema as id,
  givenCommands,
  searchPathSchema as searchPath,
} from "./collaboration-api";
import { defineMethod } from "./method";

const side = z.enum(["base", ...treeNameSchema.options]);
const kept = z.array(
  z.object({
    ref: z.string(),
    commit: z.string(),
    repository: z
      .string()
      .optional()
      .describe("The bridge's own, unless the ref is in the user's."),
  }),
);

export const codingMethods = {
  propose: defineMethod(
    "coding/propose",
    "The commands that a coding run on this repository would use, for the user to confirm.",
    z.strictObject({
      repository: z.string(),
      base: z.string().optional(),
      from: id.optional().describe("The run that it would follow up, whose commit is the base."),
      searchPath,
    }),
    z.object({
      repository: z.string(),
      base: z.string(),
      testCommand: z.string().describe("Empty if none fits: an agent then proposes one."),
      testCommandFrom: z.string(),
      setupCommand: z.string().nullable(),
    }),
  ),
  trial: defineMethod(
    "coding/trial",
    "Install and test a repository as a coding run would, with no agent. It ends if the caller disconnects.",
    z.strictObject({
      repository: z.string(),
      base: z.string().optional(),
      ...givenCommands,
      searchPath,
      subject: z.string().max(200).default("").describe("For its events, on the topic trial."),
    }),
    trialSchema,
  ),
  saveCommands: defineMethod(
    "coding/saveCommands",
    "Write a project's commands into the config, for its later runs.",
    z.strictObject({
      folder: z.string().describe("As coding/trial gave it."),
      commands: commandsSchema,
    }),
    z.object({ file: z.string() }),
  ),
  setCommands: defineMethod(
    "coding/setCommands",
    "Change the commands of a coding run that waits, is paused or has degraded. Its tests run again, on the base first.",
    z.strictObject({
      id,
      ...givenCommands,
      save: z.boolean().default(false).describe("Also write them into the config."),
    }),
    summarySchema,
  ),
  cleanCaches: defineMethod(
    "coding/cleanCaches",
    "Remove the downloads and installations of each repository in which no run is at work.",
    z.strictObject({}),
    z.object({ repositories: z.int() }),
  ),
  changes: defineMethod(
    "coding/changes",
    "The files that differ between two sides. A worktree is taken as it is now, uncommitted work included. In a review, the integration is the change under review.",
    z.strictObject({ id, from: side.default("base"), to: side.default("integration") }),
    z.object({
      fromCommit: z.string(),
      toCommit: z.string().describe("With fromCommit, what to give coding/file."),
      files: z.array(
        fileChangeSchema.extend({
          blob: z.string().nullable().describe("The id of its new content; null if deleted."),
        }),
      ),
    }),
  ),
  diff: defineMethod(
    "coding/diff",
    "The unified diff of a coding run's change as it stands, or of the change under review.",
    z.strictObject({
      id,
      paths: z
        .array(z.string().min(1))
        .max(100)
        .default([])
        .describe("Only these files and folders, from the repository's root. Default: all."),
    }),
    z.object({ fromCommit: z.string(), toCommit: z.string(), diff: z.string() }),
  ),
  file: defineMethod(
    "coding/file",
    "One file at a commit of a run. The content is null if the commit has no such file.",
    z.strictObject({ id, commit: z.string(), path: z.string().min(1) }),
    z.object({ base64: z.string().nullable() }),
  ),
  log: defineMethod(
    "coding/log",
    "The output of a command: its end, and the file that holds more.",
    z.strictObject({ id, run: z.int().min(1) }),
    z.object({ path: z.string(), tail: z.string() }),
  ),
  adopt: defineMethod(
    "coding/adopt",
    "Bring the change to the user's repository. It never overwrites local work. A commit passes the user's hooks, and the tests if its files are not those that were tested. Each command is announced on the topic trial, under the run's id.",
    z.strictObject({
      id,
      as: adoptionSchema.shape.as.default("commit"),
      branch: z.string().optional().describe("For a commit. Default: agent-bridge/ID."),
      file: z.string().optional().describe("For a patch: an absolute path that does not exist."),
      message: z.string().trim().min(1).optional(),
      allowUnapproved: z.boolean().default(false),
      withUncommitted: z
        .boolean()
        .default(false)
        .describe("For a commit: put the uncommitted work that the run began on beneath it."),
      leaveConflicts: z
        .boolean()
        .default(false)
        .describe("For apply: leave conflicts in the files and the index, for a merge tool."),
      hooks: z.boolean().default(true).describe("Whether the user's commit hooks run."),
      untested: z.boolean().default(false).describe("Do not run the tests again."),
      pullRequest: z
        .boolean()
        .default(false)
        .describe("For a commit: push the branch, and open a pull request with gh or glab."),
      undo: z.boolean().default(false).describe("Take back the run's latest adoption instead."),
      environment: z
        .record(z.string(), z.string())
        .optional()
        .describe("The caller's PATH, and its variables for signing and pushing. Not stored."),
    }),
    adoptionSchema,
  ),
  clean: defineMethod(
    "coding/clean",
    "Remove a finished run's worktrees, keeping its result and any unmerged work as refs.",
    z.strictObject({
      id,
      force: z.boolean().default(false).describe("Also remove what no commit can hold."),
    }),
    z.object({ kept }),
  ),
  cleanMany: defineMethod(
    "coding/cleanMany",
    "Remove the worktrees of the finished runs that match all that is given: at least one of id, adopted and olderThanMs. Results and unmerged work are kept as refs, and a refusal does not stop the rest.",
    z.strictObject({
      id: id.optional(),
      adopted: z.boolean().default(false).describe("Only runs whose change was adopted."),
      olderThanMs: z
        .int()
        .positive()
        .optional()
        .describe("Only runs that have not changed or been adopted for this long."),
      dryRun: z.boolean().default(false).describe("Say what would happen, and remove nothing."),
    }),
    z.object({
      dryRun: z.boolean(),
      runs: z.array(
        z.object({
          id: z.string(),
          goal: z.string().describe("Its start."),
          outcome: z.enum(["removed", "removable", "refused", "unfinished"]),
          kept,
          problem: z.string().nullable().describe("Why its worktrees stay."),
        }),
      ),
    }),
  ),
};
