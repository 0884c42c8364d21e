import { BridgeError, type ErrorCode, type Mention, spellOut } from "../protocol/errors";

/** The system's name for a failure, such as ENOENT. */
export function errnoOf(error: unknown): string | undefined {
  return error instanceof BridgeError ? undefined : (error as NodeJS.ErrnoException).code;
}

const SQLITE_FULL = 13;
/** How SQLite says that the index of its log could not grow. */
const SQLITE_IOERR_SHMSIZE = 4874;
const DISK_FULL =
  "The disk is full, so this was not stored. Free some space, then try again: nothing that was stored is lost. `agent-bridge clean` removes old worktrees.";

export function isDiskFull(error: unknown): boolean {
  const { code, errcode } = (error ?? {}) as { code?: unknown; errcode?: unknown };
  if (errcode === SQLITE_FULL || errcode === SQLITE_IOERR_SHMSIZE) return true;
  return code === "ENOSPC" || code === "EDQUOT";
}

export function errorCodeOf(error: unknown): ErrorCode {
  if (error instanceof BridgeError) return error.code;
  return isDiskFull(error) ? "disk_full" : "internal";
}

/** The options that a failure names, for a surface that offers a button for each. */
export function mentionsOf(error: unknown): Mention[] {
  const parts = error instanceof BridgeError ? (error.wording ?? []) : [];
  return parts.filter((part) => typeof part !== "string");
}

/** `nameOf` is how a surface names an option, where that is not as the API does. */
export function messageOf(error: unknown, nameOf?: (mention: Mention) => string): string {
  if (nameOf && error instanceof BridgeError && error.wording)
    return spellOut(error.wording, nameOf);
  // Any write can meet it, and it stays a plain error so that callers try again.
  if (isDiskFull(error)) return DISK_FULL;
  return error instanceof Error ? error.message : String(error);
}
