// What a level of access lets an agent do on this machine.
import { type Access, accessSchema, type SessionSpec } from "../protocol/turn";

export function lowerAccess<Level extends Access>(first: Level, second: Level): Level {
  const levels: readonly Access[] = accessSchema.options;
  return levels.indexOf(first) < levels.indexOf(second) ? first : second;
}

/** Whether what the level does not allow by itself goes to the user. Otherwise it is refused. */
export function mayAsk({
  access,
  unattended,
}: Pick<SessionSpec, "access" | "unattended">): boolean {
  return (access === "ask" || access === "write") && !unattended;
}

/** Whether the user's MCP servers and hooks, which no sandbox holds, may run in the session. */
export function mayReachOut(session: SessionSpec): boolean {
  return (
    session.access === "full" || mayAsk(session) || (session.access === "write" && session.web)
  );
}
