import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { sha256 } from "./sha256";

/** macOS allows 103 bytes and Linux 107. */
const MAX_SOCKET_PATH_BYTES = 100;

export type Environment = Record<string, string | undefined>;

export type Paths = ReturnType<typeof resolvePaths>;

export function resolvePaths(env: Environment = process.env, platform = process.platform) {
  const home = (platform === "win32" ? env.USERPROFILE : env.HOME) || homedir();
  const override = (value: string | undefined) => value && resolveUserPath(value, home, ".");
  const xdg = (value: string | undefined, fallback: string) =>
    join(value && isAbsolute(value) ? value : join(home, fallback), "agent-bridge");

  const stateDir = override(env.AGENT_BRIDGE_STATE) || xdg(env.XDG_STATE_HOME, ".local/state");
  const configFile =
    override(env.AGENT_BRIDGE_CONFIG) || join(xdg(env.XDG_CONFIG_HOME, ".config"), "config.yaml");
  const xdgData = xdg(env.XDG_DATA_HOME, ".local/share");
  // Agents work in the data folder and are kept out of the other two, which may have been put there.
  const dataDir = [stateDir, dirname(configFile)].includes(xdgData) ? `${xdgData}-data` : xdgData;

  return {
    home,
    configFile,
    /** The private variables, beside the config. */
    envFile: join(dirname(configFile), ".env"),
    /** Holds each agent's default workspace, apart from the state and the config. */
    workspacesDir: join(dataDir, "workspaces"),
    /** Files sent to a thread. Like the workspaces, they lie where agents can read them. */
    attachmentsDir: join(dataDir, "attachments"),
    /** The throwaway checkouts of routines, also where agents can reach them. */
    checkoutsDir: join(dataDir, "checkouts"),
    stateDir,
    database: join(stateDir, "bridge.sqlite"),
    artifactsDir: join(stateDir, "artifacts"),
    /** Files that agents handed over in a thread. */
    threadFilesDir: join(stateDir, "thread-files"),
    logsDir: join(stateDir, "logs"),
    /** Where the daemon listens. A named pipe on Windows. */
    socket: socketAddress(stateDir, platform),
    tokenFile: join(stateDir, "token"),
    /** Says which daemon is ready, and where. */
    daemonFile: join(stateDir, "daemon.json"),
    lockDir: join(stateDir, "lock"),
    /** The copies of the program that daemons run from. */
    versionsDir: join(stateDir, "versions"),
    /** Names the Node that last opened the database with node:sqlite. */
    nodeFile: join(stateDir, "node-path"),
    /** Names the newest installation that has served this folder. */
    installationFile: join(stateDir, "installation"),
    /** Exists from a deliberate stop until the next start. */
    stoppedFile: join(stateDir, "stopped"),
    /** Says when a backup was last restored, and whether the user has run `start` since. */
    restoredFile: join(stateDir, "restored.json"),
  };
}

/** Makes a path as people type it absolute: `~` is the home folder, and the rest starts at `base`. */
export function resolveUserPath(path: string, home: string, base: string): string {
  return /^~($|[\\/])/.test(path) ? resolve(home, path.slice(2)) : resolve(base, path);
}

/** A relative entry of a PATH, such as ".", would run a program that lies in a repository. */
export function absoluteFolders(searchPath = ""): string[] {
  return searchPath.split(delimiter).filter(isAbsolute);
}

function socketAddress(stateDir: string, platform: NodeJS.Platform): string {
  const name = `agent-bridge-${sha256(stateDir).slice(0, 24)}`;
  if (platform === "win32") return `\\\\.\\pipe\\${name}`;

  const inStateDir = join(stateDir, "daemon.sock");
  if (Buffer.byteLength(inStateDir) <= MAX_SOCKET_PATH_BYTES) return inStateDir;
  // Not TMPDIR or XDG_RUNTIME_DIR, which differ between a shell, an editor and a service.
  return `/tmp/${name}/daemon.sock`;
}
