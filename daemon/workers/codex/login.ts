import { AgentFailure } from "../../host/agent-failure";
import { messageOf } from "../../host/errors";
import type { Login, WorkerSettings } from "../../protocol/worker";
import type { AppServer } from "./app-server";
import { failureOf } from "./failures";
import { providerKey } from "./thread-settings";

const LOGINS: Record<string, Login> = { chatgpt: "subscription", apiKey: "api_key" };

/** Throws if the server has no login to use. */
export async function loginOf(server: AppServer, settings: WorkerSettings): Promise<Login> {
  const { config } = await server.request("config/read", {});
  const key = providerKey(config, settings);
  if (key && process.env[key]) return "api_key";
  if (key) {
    throw loggedOut(
      `Codex's model provider needs ${key}. Set it in the .env file beside Agent Bridge's config.`,
    );
  }
  const { account, requiresOpenaiAuth } = await server.request("account/read", {}).catch(explain);
  if (account) return LOGINS[account.type] ?? "provider";
  if (!requiresOpenaiAuth) return "provider";
  throw loggedOut("Codex is not logged in. Run `codex login`.");
}

/** A revoked login can fail any request, and not only a turn. */
export function explain(error: unknown): never {
  if (error instanceof AgentFailure) throw error;
  const failure = failureOf({ message: messageOf(error) });
  throw failure.code === "logged_out" ? new AgentFailure(failure) : error;
}

function loggedOut(message: string): AgentFailure {
  return new AgentFailure({ code: "logged_out", message });
}
