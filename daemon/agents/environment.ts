import { mkdir } from "node:fs/promises";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { AgentConfig } from "../config/schema";
import { isInstalled, searchPath } from "../config/search-path";
import { extraAuthorities, namedAuthorities } from "../host/certificates";
import { ownRuntime } from "../client/kept-program";
import { HOOK_VARIABLES } from "../host/variables";
import type { Environment, Paths } from "../host/paths";
import { shellWord } from "../host/shell-word";

const WITHHELD = [
  // The bridge's secrets.
  /^MATTERMOST_/,
  /^AGENT_BRIDGE_.*(TOKEN|SECRET|PASSWORD)/,
  // The editor's.
  /^(VSCODE|CODE_SERVER|ELECTRON)_/,
  // Those of an agent that started the daemon, which tell another that it is nested or sandboxed.
  /^CLAUDE(CODE|_PID|_PROJECT_DIR|_ENV_FILE|_AGENT_SDK_VERSION)$/,
  /^CLAUDE_CODE_(ENTRYPOINT|SSE_PORT|SESSION_ID|CHILD_SESSION|EXECPATH)$/,
  /^CODEX_(THREAD_ID|SESSION_ID|CI|SANDBOX.*|MANAGED_.*|INTERNAL_.*)$/,
  ...HOOK_VARIABLES,
];

/** The daemon's environment, less what is not an agent's business, plus the agent's own `env`. */
export function agentEnvironment(
  agent: Pick<AgentConfig, "command" | "env">,
  daemonEnv: Environment,
  home: string,
): Environment & { PATH: string } {
  const inherited = Object.entries(daemonEnv).filter(
    ([name]) => !WITHHELD.some((pattern) => pattern.test(name.toUpperCase())),
  );
  // The editor's Git prompt cannot work without the editor's variables.
  const usable = inherited.filter(
    ([name]) => name !== "GIT_ASKPASS" || !daemonEnv.VSCODE_GIT_ASKPASS_MAIN,
  );
  const env: Environment = Object.fromEntries(
    [...usable, ...Object.entries(agent.env)].map(([name, value]) => [
      process.platform === "win32" ? name.toUpperCase() : name,
      value,
    ]),
  );
  // A launcher that npm installed has its `node` beside it.
  const beside = isAbsolute(agent.command) ? [dirname(agent.command)] : [];
  return { ...env, PATH: [searchPath(env, home), ...beside].filter(Boolean).join(delimiter) };
}

/** A `#!/usr/bin/env node` launcher needs a `node`. If the PATH has none, lends it the daemon's. */
export async function withNode(path: string, paths: Paths): Promise<string> {
  if (process.platform === "win32" || isInstalled("node", path)) return path;

  const program = shellWord(ownRuntime(paths));
  const unset = "'data:text/javascript,delete process.env.ELECTRON_RUN_AS_NODE'";
  const script = `#!/bin/sh\nELECTRON_RUN_AS_NODE=1 exec ${program} --import ${unset} "$@"\n`;
  const folder = join(paths.stateDir, "bin");
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await writeFileAtomic(join(folder, "node"), script, { mode: 0o700 });
  return [path, folder].filter(Boolean).join(delimiter);
}

/** Each program looks for private authorities in a place of its own, so all get the one file. */
export async function trustVariables(
  env: Environment,
  dataDir: string,
): Promise<Record<string, string>> {
  const authorities = extraAuthorities(env);
  if (authorities.length === 0) return {};
  const file = `${dataDir}.authorities.pem`;
  await writeFileAtomic(file, `${authorities.join("\n")}\n`, { fsync: false });
  // Codex reads the system's store by itself.
  const forCodex = namedAuthorities(env).length > 0 && { CODEX_CA_CERTIFICATE: file };
  return { NODE_EXTRA_CA_CERTS: file, ...forCodex };
}
