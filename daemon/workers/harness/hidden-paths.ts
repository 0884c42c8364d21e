import { existsSync, readdirSync, realpathSync } from "node:fs";
import { join, sep } from "node:path";
import type { TurnRequest } from "../../protocol/turn";

/** What opens a session: a whole turn request, or the session alone. */
export type SessionRequest = Omit<TurnRequest, "turnId" | "prompt">;

/**
 * The real paths to deny a runtime that cannot allow a path inside a denied one. So of a
 * protected folder that holds the workspace or an attachment, the other entries are denied.
 */
export function hiddenPaths(protectedPaths: string[], request: SessionRequest): string[] {
  const { session, attachments = [] } = request;
  const needed = realPaths([session.cwd, ...attachments.map(({ path }) => path)]);
  const isNeeded = (path: string) => needed.some((inner) => (inner + sep).startsWith(path + sep));

  const hidden = realPaths(protectedPaths).flatMap((path) => {
    if (!isNeeded(path)) return [path];
    const entries = needed.includes(path) ? [] : readdirSync(path);
    return entries.map((entry) => join(path, entry)).filter((entry) => !isNeeded(entry));
  });
  return hidden.filter((path) => !hidden.some((outer) => path.startsWith(outer + sep)));
}

/** Leaves out what is missing, for which Codex's sandbox would create a placeholder. */
function realPaths(paths: string[]): string[] {
  return paths.filter((path) => existsSync(path)).map((path) => realpathSync(path));
}
