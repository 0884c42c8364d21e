import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import * as z from "zod";
import { agentFolders, claudeStateFile } from "../../host/agent-folders";
import type { Environment } from "../../host/paths";
import type { WorkerSettings } from "../../protocol/worker";
import { readJson } from "./user-settings";

/** Claude Code remembers its user's answer about a key by this much of the key's end. */
const KEY_END_CHARS = 20;
/** Claude Code touches its lock while it holds it. One older than this was left behind. */
const STALE_LOCK_MS = 60_000;
const POLL_MS = 50;

const keyEnds = z.array(z.string()).catch([]);
const stateSchema = z.object({
  oauthAccount: z.unknown().optional(),
  primaryApiKey: z.unknown().optional(),
  customApiKeyResponses: z.object({ approved: keyEnds, rejected: keyEnds }).optional(),
});
const credentialsSchema = z.object({ claudeAiOauth: z.object({}) });

/**
 * With `-p`, any ANTHROPIC_API_KEY beats the user's login. At its own prompt, Claude Code uses one
 * only after a yes. So a key that merely lay in the environment is taken away in the same cases.
 */
export function loginEnvironment({ inheritedSecrets = [] }: WorkerSettings): Environment {
  const key = process.env.ANTHROPIC_API_KEY;
  if (!key || !inheritedSecrets.includes("ANTHROPIC_API_KEY")) return {};

  const state = stateSchema.safeParse(readJson(claudeStateFile())).data;
  const { approved = [], rejected = [] } = state?.customApiKeyResponses ?? {};
  const end = key.trim().slice(-KEY_END_CHARS);
  const hasOtherLogin = [
    state?.oauthAccount,
    state?.primaryApiKey,
    process.env.CLAUDE_CODE_OAUTH_TOKEN,
    credentialsSchema.safeParse(readJson(join(agentFolders().claude, ".credentials.json"))).success,
  ].some(Boolean);
  const isWanted = approved.includes(end) || !(hasOtherLogin || rejected.includes(end));
  return isWanted ? {} : { ANTHROPIC_API_KEY: undefined };
}

/** A refresh token works once. A process that ends before it has stored the next logs the user out. */
export async function whenNoTokenIsRenewed(): Promise<void> {
  const deadline = performance.now() + STALE_LOCK_MS;
  while (isRenewing() && performance.now() < deadline) await delay(POLL_MS);
}

function isRenewing(): boolean {
  const lock = statSync(join(agentFolders().claude, ".oauth_refresh.lock"), {
    throwIfNoEntry: false,
  });
  return lock !== undefined && Date.now() - lock.mtimeMs < STALE_LOCK_MS;
}
