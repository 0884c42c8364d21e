import { messageOf } from "./errors";
import type { Failure } from "../protocol/turn";

/** Why an agent cannot do what was asked, in the daemon or a worker. A turn reports it. */
export class AgentFailure extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message);
  }
}

export function failureOf(error: unknown): Failure {
  if (error instanceof AgentFailure) return error.failure;
  return { code: "internal", message: messageOf(error) };
}

export function couldNotRun(program: string, cause: unknown): AgentFailure {
  return new AgentFailure({
    code: "not_installed",
    message: `Could not run "${program}" (${messageOf(cause)}). Install it, or set the agent's command in the config.`,
  });
}

export const DAEMON_STOPPING: Failure = { code: "internal", message: "The daemon is stopping." };
