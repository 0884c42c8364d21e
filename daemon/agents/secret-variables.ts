import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import type { AgentConfig } from "../config/schema";
import { looksSecret, MIN_SECRET_CHARS } from "../host/secrets";
import { isNetworkVariable } from "../host/network-variables";
import type { Environment } from "../host/paths";
import type { RegistryContext } from "./context";
import { ownVariables } from "./own-variables";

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

  const inheritedSecrets = secrets.filter(await ownVariables(agent, env, paths.home));
  const isKept = (name: string) => !secrets.includes(name) || inheritedSecrets.includes(name);
  const kept = Object.entries(env).filter(([name]) => isKept(name));
  return { env: Object.fromEntries(kept), inheritedSecrets };
}

/** A switch, a number or a file's path gives nothing away. */
function isPlain(value: string): boolean {
  return value.length < MIN_SECRET_CHARS || (isAbsolute(value) && existsSync(value));
}
