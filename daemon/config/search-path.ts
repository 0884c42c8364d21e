import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import which from "which";
import type { Environment } from "../host/paths";
import { pathsIn } from "../host/read";
import { bundledAgentFolders, newestFirst } from "./bundled-agents";

const HOME_FOLDERS = [
  ".local/bin",
  ".claude/local",
  ".npm-global/bin",
  ".volta/bin",
  ".bun/bin",
  ".local/share/pnpm",
  "Library/pnpm",
  ".asdf/shims",
  ".local/share/mise/shims",
  ".local/share/fnm/aliases/default/bin",
  "AppData/Roaming/npm",
];
const SYSTEM_FOLDERS = ["/opt/homebrew/bin", "/home/linuxbrew/.linuxbrew/bin", "/usr/local/bin"];

/**
 * The PATH, followed by the folders where agents are usually installed: an editor started from its
 * icon has a bare one. AGENT_BRIDGE_EXTRA_PATH replaces those folders, and may be empty.
 */
export function searchPath(env: Environment, home: string): string {
  const extra = env.AGENT_BRIDGE_EXTRA_PATH?.split(delimiter) ?? usualFolders(home);
  const folders = [...(env.PATH?.split(delimiter) ?? []), ...extra];
  // A relative entry would find programs in whichever repository an agent works in.
  return [...new Set(folders.filter((folder) => isAbsolute(folder)))].join(delimiter);
}

export function isInstalled(command: string, path: string): boolean {
  return path !== "" && which.sync(command, { path, nothrow: true }) !== null;
}

function usualFolders(home: string): string[] {
  const inHome = HOME_FOLDERS.map((folder) => join(home, folder));
  const installed = [...inHome, ...nvmFolders(home), ...SYSTEM_FOLDERS];
  return [...installed.filter((folder) => existsSync(folder)), ...bundledAgentFolders(home)];
}

function nvmFolders(home: string): string[] {
  const versions = newestFirst(pathsIn(join(home, ".nvm/versions/node")));
  return versions.map((version) => join(version, "bin"));
}
