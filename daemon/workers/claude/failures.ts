import { AgentFailure } from "../../host/agent-failure";
import type { Failure } from "../../protocol/turn";
import type { MessageOf } from "./wire";

export function loggedOut(cause?: string): Failure {
  const problem = `Claude Code is not logged in${cause ? ` (${cause})` : ""}.`;
  return { code: "logged_out", message: `${problem} Run \`claude auth login\`, or check its key.` };
}

export function sessionLost(): AgentFailure {
  const message = "Claude Code no longer has this session.";
  return new AgentFailure({ code: "session_lost", message });
}

/** `apiError` is the kind of error that the last assistant message carried. */
export function failureOf(
  result: MessageOf<"result">,
  apiError: string | undefined,
  resetsAt: number | undefined,
): Failure {
  const cause = result.result ?? result.errors?.join(" ") ?? result.subtype;
  const message = `Claude Code: ${cause}`;
  if (apiError === "authentication_failed") return loggedOut(cause);
  if (apiError === "rate_limit" || apiError === "billing_error") {
    const passing = apiError === "rate_limit" && resetsAt === undefined;
    return { code: "usage_limit", message, resetsAt, passing };
  }
  const isFull = ["prompt_too_long", "blocking_limit"].includes(result.terminal_reason ?? "");
  return { code: isFull ? "context_full" : "model_error", message };
}
