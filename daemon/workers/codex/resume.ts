import * as z from "zod";
import { AgentFailure } from "../../host/agent-failure";
import { type SessionSpec, tokenUsageSchema } from "../../protocol/turn";

const resumeSchema = z.object({
  threadId: z.uuid(),
  /** The thread's running total, which is all that `codex exec` reports. */
  usage: tokenUsageSchema.optional(),
});
export type Resume = z.infer<typeof resumeSchema>;

export function resumeOf(session: Pick<SessionSpec, "resume">): Resume | undefined {
  return session.resume === undefined ? undefined : requireResume(session);
}

export function requireResume(session: Pick<SessionSpec, "resume">): Resume {
  const { data } = resumeSchema.safeParse(session.resume);
  if (!data) throw sessionLost();
  return data;
}

export function sessionLost(): AgentFailure {
  return new AgentFailure({ code: "session_lost", message: "Codex no longer has this session." });
}

export function meansSessionLost(message: string): boolean {
  return /no rollout found|thread not found|is archived|failed to read session metadata/.test(
    message,
  );
}
