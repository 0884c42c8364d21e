import type { AgentConfig } from "../config/schema";
import { lowerAccess } from "../host/access";
import { isInside } from "../host/is-inside";
import { realPath } from "../host/real-path";
import type { SessionSpec } from "../protocol/turn";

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
