import { dirname, join } from "node:path";
import type { z } from "zod";
import { type Environment, type Paths, resolveUserPath } from "../host/paths";
import { BridgeError } from "../protocol/errors";
import { type AgentConfig, type agentSectionSchema, parseSwitch, runtimeSchema } from "./schema";
import { didYouMean } from "./suggest";
import type { YamlFile } from "./yaml-file";

/** The runtimes whose program has their name. */
export const NAMED_RUNTIMES = ["codex", "claude", "pi"];

export function resolveAgent(
  name: string,
  section: z.output<typeof agentSectionSchema>,
  { file, paths, env }: { file: YamlFile; paths: Paths; env: Environment },
): AgentConfig {
  const refusal = (message: string) => file.error([{ path: ["agents", name], message }]);
  const absolute = (path: string) => resolveUserPath(path, paths.home, dirname(paths.configFile));

  const runtime = section.runtime ?? runtimeSchema.safeParse(name).data;
  if (!runtime) {
    const advice = didYouMean(name, runtimeSchema.options);
    throw refusal(`needs a "runtime", because its name is not one. ${advice}`);
  }
  if (!section.command && !NAMED_RUNTIMES.includes(runtime)) {
    throw refusal(`needs a "command": the program to run as the ${runtime} runtime.`);
  }

  const command = section.command ?? runtime;
  const prefix = name.toUpperCase().replaceAll("-", "_");
  const workdir = env[`${prefix}_WORKDIR`] || section.workdir;
  return {
    ...section,
    name,
    runtime,
    command: /[\\/]/.test(command) ? absolute(command) : command,
    workdir: workdir ? absolute(workdir) : join(paths.workspacesDir, name),
    roots: section.roots.map(absolute),
    readable: section.readable.map(absolute),
    watch: section.watch.map(absolute),
    hot_reload: switchVariable(env, `${prefix}_WORKER_HOT_RELOAD`) ?? section.hot_reload,
  };
}

function switchVariable(env: Environment, name: string): boolean | undefined {
  const text = env[name];
  if (!text) return undefined;
  const value = parseSwitch(text);
  if (value === undefined) {
    throw new BridgeError("bad_config", `The variable ${name} must be 1 or 0, not "${text}".`);
  }
  return value;
}
