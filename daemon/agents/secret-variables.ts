import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import type { AgentConfig } from "../config/schema";
import { looksSecret, MIN_SECRET_CHARS } from "../host/secrets";
import { isNetworkVariable } from "../host/variables";
import { ownVariables } from "../host/own-variables";
import type { Environment } from "../host/paths";
import type { RegistryContext } from "./context";

/** The variables by which Pi tells that it could use a provider. */
const PI_KEYS = [
  /_(API_KEY|OAUTH_TOKEN)$/,
  /^(ANTHROPIC_AUTH_TOKEN|AWS_BEARER_TOKEN_BEDROCK|COPILOT_GITHUB_TOKEN|HF_TOKEN)$/,
];

/**
 * Takes from an agent's environment each secret that is neither its own nor given to it by name.
 * `inheritedSecrets` names its own, which are for its program and not for its commands.
 */
export async function withoutOthersSecrets(
  agent: AgentConfig,
  env: Environment,
  { paths, envFileNames = [] }: Pick<RegistryContext, "paths" | "envFileNames">,
): Promise<{ env: Environment; inheritedSecrets: string[] }> {
  const given = ["PATH", ...agent.pass_env, ...Object.keys(agent.env)];
  const isGiven = (name: string) => given.some((each) => each.toUpperCase() === name.toUpperCase());
  const secrets = Object.entries(env).flatMap(([name, value = ""]) => {
    if (isGiven(name) || isNetworkVariable(name) || isPlain(value)) return [];
    return envFileNames.includes(name) || looksSecret(name, value) ? name : [];
  });

  const isOwn = await ownVariables(agent, env, paths.home);
  // Only Pi can say which it would choose. Its worker asks, and then passes on that provider's alone.
  const mayBeOwn = (name: string) =>
    agent.runtime === "pi" && !agent.provider && PI_KEYS.some((key) => key.test(name));
  const inheritedSecrets = secrets.filter((name) => isOwn(name) || mayBeOwn(name));
  const isKept = (name: string) => !secrets.includes(name) || inheritedSecrets.includes(name);
  const kept = Object.entries(env).filter(([name]) => isKept(name));
  return { env: Object.fromEntries(kept), inheritedSecrets };
}

/** A switch, a number or a file's path gives nothing away. */
function isPlain(value: string): boolean {
  return value.length < MIN_SECRET_CHARS || (isAbsolute(value) && existsSync(value));
}
