import type { AgentCommand } from "../../protocol/stored-session";
import type { SessionSpec, TurnRequest, TurnResult } from "../../protocol/turn";
import { COMPACTED, noSuchCommand, unsupported } from "../harness/adapter";
import type { Greeting } from "./wire";

/** Of the built-in ones, these change no setting, stay in the session and end with the turn. */
const BUILT_IN = ["compact", "context", "usage", "cost", "recap", "init"];
/** A repository's own can name hooks, and files to read, that nobody is asked about. */
const USERS_OWN = ["user", "plugin"];
const GUARDED_TOOLS = [
  ...["Bash", "PowerShell", "Read", "Glob", "Grep", "Edit", "Write", "NotebookEdit"],
  ...["WebFetch", "mcp__*"],
];

export function offeredCommands({ commands }: Greeting, { access }: SessionSpec): AgentCommand[] {
  const isOffered = ({ name, builtin, source }: Greeting["commands"][number]) => {
    if (builtin || source === undefined) return BUILT_IN.includes(name);
    return access === "full" || USERS_OWN.includes(source);
  };
  return commands.filter(isOffered).map(({ name, description }) => ({ name, description }));
}

/** A command's file can allow tools for itself. A rule to ask outranks that, so the gatekeeper decides. */
export function toolsToAskFor({ command }: Pick<TurnRequest, "command">): string[] {
  return command === undefined ? [] : GUARDED_TOOLS;
}

export function requireOffered(greeting: Greeting, { command, prompt, session }: TurnRequest) {
  if (command === undefined) return;
  const offered = offeredCommands(greeting, session);
  if (!offered.some(({ name }) => name === command)) throw noSuchCommand(command, offered);
  if (prompt.includes("@") && session.access !== "full") {
    throw unsupported("After a command, @ makes Claude Code read a file unasked. Leave it out.");
  }
}

/** Claude Code ends a compaction with no words, and one that failed as a success. */
export function commandResult({ command }: TurnRequest, result: TurnResult): TurnResult {
  if (command !== "compact" || result.status !== "completed") return result;
  if (result.text === "") return { ...result, text: COMPACTED };
  if (!result.text.startsWith("Error")) return result;
  return { status: "failed", failure: { code: "model_error", message: result.text } };
}
