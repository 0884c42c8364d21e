import { isDeepStrictEqual } from "node:util";
import type { AgentConfig } from "../config/schema";
import { lowerAccess } from "../host/access";
import { commonFolders, isInside, realPath } from "../host/locations";
import type { SessionSpec } from "../protocol/turn";

/** These decide what runs and what it may do, so no mere edit of a file puts them into effect. */
const GUARDED = ["runtime", "command", "args", "env", "access", "readable", "pass_env"] as const;

function changedKeys(from: AgentConfig, to: AgentConfig): string[] {
  const keys = Object.keys({ ...from, ...to }) as (keyof AgentConfig)[];
  return keys.filter((key) => key !== "hot_reload" && !isDeepStrictEqual(from[key], to[key]));
}

export function isSame(from: AgentConfig, to: AgentConfig): boolean {
  return changedKeys(from, to).length === 0;
}

export function changesGuardedKey(from: AgentConfig, to: AgentConfig): boolean {
  return GUARDED.some((key) => !isDeepStrictEqual(from[key], to[key]));
}

/** Less access needs no reload, whatever else has changed with it. */
export function narrowed(from: AgentConfig, to: AgentConfig): AgentConfig {
  const kept = (key: "readable" | "pass_env") =>
    from[key].filter((entry) => to[key].includes(entry));
  return {
    ...from,
    access: lowerAccess(from.access, to.access),
    roots: commonFolders(from.roots, to.roots),
    readable: kept("readable"),
    // Only a new worker can be without a variable.
    pass_env: to.hot_reload ? kept("pass_env") : from.pass_env,
  };
}

/** What a watcher may put into effect. A section changes whole or not at all. */
export function allowedWithoutReload(from: AgentConfig, to: AgentConfig): AgentConfig {
  return to.hot_reload && !changesGuardedKey(from, to) ? to : from;
}

/** For the user, if a change waits for them. */
export function waitingChange(from: AgentConfig, to: AgentConfig): string | undefined {
  const keys = changedKeys(allowedWithoutReload(from, to), to);
  if (keys.length === 0) return undefined;
  return `The config changed (${keys.join(", ")}). Run "agent-bridge reload ${to.name}" to apply it.`;
}

/** Whether a turn holds a right that a change of the config has just taken away. */
export function holdsRevokedRight(
  { access, cwd, readable = [] }: SessionSpec,
  before: AgentConfig,
  after: AgentConfig,
): boolean {
  if (access === "confined") return false;
  const mayWorkThere = ({ workdir, roots }: AgentConfig) =>
    [workdir, ...roots].some((folder) => isInside(cwd, realPath(folder)));
  const isRevoked = (path: string) =>
    before.readable.includes(path) && !after.readable.includes(path);
  return (
    (after.access !== before.access && lowerAccess(access, after.access) !== access) ||
    (mayWorkThere(before) && !mayWorkThere(after)) ||
    readable.some(isRevoked)
  );
}
