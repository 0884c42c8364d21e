import type { AgentCommand } from "../../protocol/stored-session";
import type { SessionSpec, TurnRequest } from "../../protocol/turn";
import { noSuchCommand, unsupported } from "../harness/adapter";
import { lacksShellAndPatch } from "./permissions";
import type { Thread } from "./thread";

const COMPACT = { name: "compact", description: "Summarize the conversation, to free up context" };
const REVIEW = {
  name: "review",
  description: "Review the uncommitted changes, or what the text after it names",
};

/** A review needs a shell, which it would get whatever the turn was given. */
export function offeredCommands(session: SessionSpec): AgentCommand[] {
  return lacksShellAndPatch(session) ? [COMPACT] : [COMPACT, REVIEW];
}

/** Each starts a turn of Codex's, under the settings that the thread was loaded with. */
export async function startCommand(thread: Thread, request: TurnRequest): Promise<void> {
  const { command = "", prompt: instructions, session } = request;
  const { server, id: threadId } = thread;
  const offered = offeredCommands(session);
  if (!offered.some(({ name }) => name === command)) throw noSuchCommand(command, offered);
  if (command === REVIEW.name) {
    const target = instructions ? { type: "custom", instructions } : { type: "uncommittedChanges" };
    await server.request("review/start", { threadId, target });
  } else if (instructions) {
    throw unsupported("Codex takes no text after /compact. Send the command alone.");
  } else {
    await server.request("thread/compact/start", { threadId });
  }
}
