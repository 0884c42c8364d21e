import * as z from "zod";
import { defineMethod } from "./method";

const bytes = z.int();

export const diskUseSchema = z.object({
  bytes: z
    .object({
      total: bytes,
      database: bytes,
      artifacts: bytes.describe("The folders of runs, and the files of threads."),
      worktrees: bytes.describe("Also snapshots, and the checkouts of routines."),
      caches: bytes.describe("Downloads and installations for coding runs."),
      logs: bytes,
      other: bytes,
    })
    .nullable()
    .describe("The latest count that has ended. Null until one has."),
  measuredAt: z.number().nullable().describe("When that count began, in epoch milliseconds."),
  measuring: z.boolean().describe("A newer count is under way: ask again later."),
});
export type DiskUse = z.infer<typeof diskUseSchema>;

export const upkeepMethods = {
  disk: defineMethod(
    "daemon/disk",
    "The disk space in use. It waits a second for a fresh count, which then goes on in the background.",
    z.strictObject({}),
    diskUseSchema,
  ),
  backup: defineMethod(
    "daemon/backup",
    "Write the database and the files that it cannot rebuild to a private .tar.gz, while work goes on.",
    z.strictObject({ file: z.string().min(1).describe("An absolute path that does not exist.") }),
    z.object({
      file: z.string(),
      bytes,
      leftOut: z.array(z.string()).describe("What it does not hold, in words."),
      needWorktrees: z
        .array(z.string())
        .describe("Unfinished coding runs, which cannot go on from the backup alone."),
    }),
  ),
};
