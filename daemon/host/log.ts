import * as z from "zod";
import { join } from "node:path";
import type { Logger as PinoLogger } from "pino";
import { parseJson } from "./read";
import { readIfPresent } from "./state-folder";

export type Logger = Pick<PinoLogger, "debug" | "info" | "warn" | "error" | "child">;

export const LOG_FILE = "daemon.log";
export const OLD_LOG_FILES = 4;

const logEntrySchema = z.looseObject({
  time: z.string(),
  level: z.string(),
  msg: z.string().default(""),
  collaboration: z.string().optional(),
});
export type LogEntry = z.infer<typeof logEntrySchema>;

/** The last entries, oldest first. `collaboration` is an id, or the start of one. */
export function readLog(
  logsDir: string,
  { collaboration, limit = Infinity }: { collaboration?: string; limit?: number } = {},
): LogEntry[] {
  let entries: LogEntry[] = [];
  for (let age = 0; age <= OLD_LOG_FILES && entries.length < limit; age++) {
    const text = readIfPresent(join(logsDir, age === 0 ? LOG_FILE : `${LOG_FILE}.${age}`)) ?? "";
    const wanted = text
      .split("\n")
      // A crash can cut the last line short.
      .flatMap((line) => logEntrySchema.safeParse(parseJson(line)).data ?? [])
      .filter((entry) => !collaboration || entry.collaboration?.startsWith(collaboration));
    entries = [...wanted, ...entries];
  }
  return entries.slice(Math.max(0, entries.length - limit));
}
