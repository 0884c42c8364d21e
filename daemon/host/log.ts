import type { Logger as PinoLogger } from "pino";

export type Logger = Pick<PinoLogger, "debug" | "info" | "warn" | "error" | "child">;

export const LOG_FILE = "daemon.log";
export const OLD_LOG_FILES = 4;
