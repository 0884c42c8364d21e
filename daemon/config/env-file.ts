import { statSync } from "node:fs";
import { delimiter } from "node:path";
import { isProxyVariable } from "../host/variables";
import { type Environment, type Paths, resolveUserPath } from "../host/paths";
import { readEnvFile } from "./read-env-file";
import { searchPath } from "./search-path";

/**
 * Applies the .env beside the config to `env`, and completes the PATH, so that neither depends on
 * who started the daemon. Returns the file's variables, other than the PATH: they count as secrets.
 */
export function applyEnvFile(paths: Paths, env: Environment): Record<string, string> {
  const { PATH, ...variables } = readEnvFile(paths.envFile);
  // Programs differ on which spelling wins, so an inherited one must not outlive the file's.
  for (const [name, value] of Object.entries(variables).filter(([name]) => isProxyVariable(name))) {
    env[name.toLowerCase()] = value;
    env[name.toUpperCase()] = value;
  }
  Object.assign(env, variables);
  if (PATH) env.PATH = expandPath(PATH, env.PATH ?? "", paths.home);
  env.PATH = searchPath(env, paths.home);
  return variables;
}

export function isEnvFileShared(paths: Paths): boolean {
  const mode = statSync(paths.envFile, { throwIfNoEntry: false })?.mode ?? 0;
  return process.platform !== "win32" && (mode & 0o077) !== 0;
}

/** People write it as in a shell: `~/bin:$HOME/tools:$PATH`. Other values are taken literally. */
function expandPath(value: string, inherited: string, home: string): string {
  const expand = (entry: string) => {
    if (/^(\$PATH|\$\{PATH\}|%PATH%)$/.test(entry)) return inherited;
    const folder = entry.replace(/^(\$HOME|\$\{HOME\})/, "~");
    return folder.startsWith("~") ? resolveUserPath(folder, home, home) : folder;
  };
  return value.split(delimiter).map(expand).join(delimiter);
}
