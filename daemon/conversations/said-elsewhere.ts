import { lowerAccess } from "../host/access";
import type { ThreadAccess, ThreadTurn } from "../protocol/conversation";
import { MAX_MESSAGE_CHARS } from "../protocol/conversation-api";
import type { History } from "../protocol/stored-session";
import type { SessionSpec } from "../protocol/turn";
import type { Context } from "./context";
import { blankTurn, type SessionRecord, type ThreadRecord, type TurnRecord } from "./records";

const MORE_NOTICE = "What was said before this is in the agent's session, but not in this record.";

interface Source extends Pick<TurnRecord, "thread" | "agent" | "chapter" | "cwd"> {
  elsewhere: NonNullable<ThreadTurn["elsewhere"]>;
}

export function accessOf({ agents }: Context, thread: ThreadRecord): ThreadAccess {
  const { access } = agents.settings(thread.agent);
  return lowerAccess(access, thread.access ?? access);
}

/** For a question to a worker about a session, which runs no turn. */
export function specOf(
  context: Context,
  thread: ThreadRecord,
  session?: Pick<SessionRecord, "key" | "info">,
): SessionSpec {
  return {
    key: session?.key ?? thread.id,
    cwd: thread.cwd,
    access: accessOf(context, thread),
    web: false,
    tools: [],
    model: thread.model ?? undefined,
    resume: session?.info?.resume,
  };
}

/** Only inside `store.write`. Adds them as turns, before those that wait, and returns their ids. */
export function recordHistory(
  { records }: Context,
  source: Source,
  { exchanges, more }: History,
  rights: Pick<TurnRecord, "access" | "web">,
): string[] {
  const { thread } = source;
  const turns = exchanges.map(({ user, answer, at }, index): TurnRecord => ({
    ...blankTurn(),
    ...source,
    ...rights,
    status: "completed",
    text: user.slice(0, MAX_MESSAGE_CHARS),
    answer: answer.slice(0, MAX_MESSAGE_CHARS),
    notices: more && index === 0 ? [MORE_NOTICE] : [],
    createdAt: at,
    startedAt: at,
    endedAt: at,
    idempotencyKey: null,
    origin: null,
    model: null,
  }));
  for (const turn of turns) records.turns.insert({ ...turn, number: records.nextNumber(thread) });
  const waiting = turns.length > 0 ? records.turns.all({ thread, status: "queued" }) : [];
  for (const { id } of waiting.sort((a, b) => a.number - b.number)) {
    records.turns.update({ id }, { number: records.nextNumber(thread) });
  }
  return turns.map(({ id }) => id);
}
