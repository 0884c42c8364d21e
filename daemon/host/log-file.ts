import pino from "pino";
import { createStream } from "rotating-file-stream";
import { LOG_FILE, type Logger, OLD_LOG_FILES } from "./log";
import { redactJson } from "./secrets";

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
    createStream(LOG_FILE, {
      path: logsDir,
      size: `${maxFileKiB}K`,
      rotate: OLD_LOG_FILES,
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
