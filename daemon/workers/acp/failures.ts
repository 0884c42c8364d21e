import type { RequestError } from "@agentclientprotocol/sdk";
import { AgentFailure } from "../../host/agent-failure";
import type { WorkerSettings } from "../../protocol/worker";
import { codeOfRefusal, isPassing } from "../harness/provider-errors";

const AUTH_REQUIRED = -32000;

/** An agent's refusal of a request. Some give their provider's HTTP status as its code. */
export function failureOf(error: RequestError, { agent, command }: WorkerSettings): AgentFailure {
  const words = error.data ? `${error.message} ${JSON.stringify(error.data)}` : error.message;
  const code =
    error.code === AUTH_REQUIRED ? "logged_out" : codeOfRefusal(`${error.code} ${words}`);
  const fix = `Run \`${command}\` by itself to complete its login, or check its key.`;
  const message =
    code === "logged_out" ? `${agent} is not logged in (${words}). ${fix}` : `${agent}: ${words}`;
  const passing = code === "usage_limit" && isPassing(`${error.code} ${words}`);
  return new AgentFailure({ code, message, passing });
}

export function sessionLost({ agent }: WorkerSettings, cause: string): AgentFailure {
  const message = `${agent} cannot reopen this session (${cause}).`;
  return new AgentFailure({ code: "session_lost", message });
}
