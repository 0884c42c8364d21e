import { isAbsolute, resolve } from "node:path";
import * as z from "zod";
import { keptPaths } from "../client/kept-paths";
import type { Environment, Paths } from "../host/paths";
import { knownProcessSchema } from "../host/process-identity";
import { readIfPresent, readRecord, writePrivateFile } from "../host/state-folder";

const variables = z.record(z.string(), z.string());

/** Where `install` has been. Whether a thing there is still ours is decided by its content. */
const recordSchema = z.object({
  /** The variables that the launcher and the service pin. */
  folders: variables,
  /** `folder` is the value of the client's own variable, if that was set. */
  clients: z.array(z.object({ name: z.string(), folder: z.string().optional() })),
  createdFolders: z.array(z.string()),
  serviceFile: z.string().optional(),
  startedDaemon: knownProcessSchema.optional(),
});
export type InstallRecord = z.infer<typeof recordSchema>;

export function readInstallRecord(home: string): InstallRecord | undefined {
  return readRecord(keptPaths(home).record, recordSchema);
}

export function writeInstallRecord(home: string, record: InstallRecord): void {
  const file = keptPaths(home).record;
  // Parsing puts the keys in one order.
  const text = `${JSON.stringify(recordSchema.parse(record), null, 2)}\n`;
  if (readIfPresent(file) !== text) writePrivateFile(file, text);
}

/** What makes another starter find the same state, config, workspaces and agents. */
export function bridgeFolders(paths: Paths, env: Environment): Record<string, string> {
  const { XDG_DATA_HOME, AGENT_BRIDGE_EXTRA_PATH } = env;
  return {
    AGENT_BRIDGE_STATE: paths.stateDir,
    AGENT_BRIDGE_CONFIG: paths.configFile,
    ...(XDG_DATA_HOME && isAbsolute(XDG_DATA_HOME) && { XDG_DATA_HOME }),
    ...(AGENT_BRIDGE_EXTRA_PATH !== undefined && { AGENT_BRIDGE_EXTRA_PATH }),
  };
}

/** Where the agents keep their logins, if the user has moved that. */
export function agentFolders(env: Environment): Record<string, string> {
  const names = ["CODEX_HOME", "CLAUDE_CONFIG_DIR", "PI_CODING_AGENT_DIR"];
  return Object.fromEntries(
    names.flatMap((name) => (env[name] ? [[name, resolve(env[name])]] : [])),
  );
}
