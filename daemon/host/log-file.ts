import { join } from "node:path";
import pino from "pino";
import { createStream } from "rotating-file-stream";
import { z } from "zod";
import { readIfPresent } from "../protocol/state-folder";
import type { Logger } from "./log";
import { redactJson } from "./secrets";

const FILE_NAME = "daemon.log";
const OLD_FILES = 4;

export interface LogFile {
  logger: Logger;
  /** Resolves once every line so far is written. Later ones are dropped. */
  close(): Promise<void>;
}

export interface LogOptions {
  /** Asked for each line, since the config can bring new ones. */
  secrets: () => string[];
  /** Gets each line as well. */
  echo?: NodeJS.WritableStream;
  level?: pino.Level;
  maxFileKiB?: number;
}

/** JSON lines in rotating files. Pass `{ collaboration: id }` with a line for `logs ID` to find it. */
export function openLog(logsDir: string, options: LogOptions): LogFile {
  const { secrets, echo, level = "info", maxFileKiB = 5120 } = options;
  const open = () =>
    createStream(FILE_NAME, {
      path: logsDir,
      size: `${maxFileKiB}K`,
      rotate: OLD_FILES,
      mode: 0o600,
    })
      // A full disk loses lines, and must not end the daemon. The next line opens the file anew.
      .on("error", () => undefined);
  let file = open();

  const logger = pino(
    {
      level,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: pino.stdSerializers.err, error: pino.stdSerializers.err },
    },
    {
      write: (json) => {
        const line = `${redactJson(json, secrets())}\n`;
        if (file.errored) file = open();
        if (file.writable) file.write(line);
        echo?.write(line);
      },
    },
  );
  return { logger, close: () => new Promise((resolve) => file.end(resolve)) };
}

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
  for (let age = 0; age <= OLD_FILES && entries.length < limit; age++) {
    const text = readIfPresent(join(logsDir, age === 0 ? FILE_NAME : `${FILE_NAME}.${age}`)) ?? "";
    const wanted = text
      .split("\n")
      .flatMap(parseLine)
      .filter((entry) => !collaboration || entry.collaboration?.startsWith(collaboration));
    entries = [...wanted, ...entries];
  }
  return entries.slice(Math.max(0, entries.length - limit));
}

function parseLine(line: string): LogEntry[] {
  try {
    return [logEntrySchema.parse(JSON.parse(line))];
  } catch {
    // A crash can cut the last line short.
    return [];
  }
}
