import * as z from "zod";
import { defineMethod } from "./method";

export const checkSchema = z.object({
  name: z.string().describe('Such as "git", "agent codex" or "mcp claude".'),
  status: z.enum(["ok", "warning", "failed", "skipped"]),
  detail: z.string(),
  fix: z.string().nullable().describe("Given with each warning and failure."),
});
export type Check = z.infer<typeof checkSchema>;

export const setupMethods = {
  doctor: defineMethod(
    "daemon/doctor",
    "Check what the daemon depends on, as it sees things. No model is called.",
    z.strictObject({}),
    z.object({ checks: z.array(checkSchema) }),
  ),
};

/** What `doctor --json` prints. */
export const diagnosisSchema = z.object({
  ok: z.boolean().describe("No check failed."),
  seenBy: z.enum(["daemon", "command"]).describe("The command checks if there is no daemon."),
  checks: z.array(checkSchema),
});
export type Diagnosis = z.infer<typeof diagnosisSchema>;

export const stepSchema = z.object({
  name: z.string().describe('Such as "launcher", "mcp codex" or "skill claude".'),
  outcome: z
    .enum(["added", "updated", "removed", "unchanged", "kept", "skipped", "failed"])
    .describe("kept: something else is in its place, and was left alone."),
  detail: z.string(),
});
export type Step = z.infer<typeof stepSchema>;

/** What `install --json` and `uninstall --json` print. */
export const setupReportSchema = z.object({
  ok: z.boolean().describe("No step failed."),
  dryRun: z.boolean(),
  steps: z.array(stepSchema),
  notes: z.array(z.string()).describe("What is left for the user to do or know."),
});
export type SetupReport = z.infer<typeof setupReportSchema>;

export const HOOKS = ["pre-push", "pre-commit"] as const;
export type Hook = (typeof HOOKS)[number];

/** What `hook install --json`, `hook uninstall --json` and `hook status --json` print. */
export const hooksReportSchema = z.object({
  repository: z.string(),
  hooks: z.array(
    z.object({
      name: z.enum(HOOKS),
      state: z
        .enum(["installed", "absent", "bypassed"])
        .describe("bypassed: it was installed, but Git no longer reaches it."),
    }),
  ),
  notes: z.array(z.string()),
});
export type HooksReport = z.infer<typeof hooksReportSchema>;
