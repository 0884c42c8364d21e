import { z } from "zod";

export const errorCodeSchema = z.enum([
  "invalid_input",
  "not_found",
  "conflict",
  "too_large",
  "unauthorized",
  "agent_unavailable",
  "daemon_unavailable",
  "bad_config",
  "bad_state_folder",
  "internal",
]);
export type ErrorCode = z.infer<typeof errorCodeSchema>;

/** An expected failure. Its message names the cause and the fix, and is shown as it stands. */
export class BridgeError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
    this.name = "BridgeError";
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
