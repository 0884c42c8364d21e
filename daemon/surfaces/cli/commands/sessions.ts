import { randomBytes } from "node:crypto";
import { once } from "node:events";
import type { Command } from "commander";
import { errorCodeOf, messageOf } from "../../../host/errors";
import { shellWord } from "../../../host/shell-word";
import { dateAndTime } from "../../../present/wording";
import { conversationMethods } from "../../../protocol/conversation-api";
import { invalidInput } from "../../../protocol/errors";
import { type OwnSession, sessionMethods } from "../../../protocol/session-api";
import { followTurn } from "../ask/follow";
import { addCommand, EXIT, type JsonOption, outputFor } from "../command";
import { callDaemon, withDaemon } from "../daemon";
import { absolutePath, countWithin } from "../options";
import type { Line } from "../output";
import { table } from "../render/table";
import { threadLines } from "../render/thread";

interface SessionOptions extends JsonOption {
  agent?: string;
  limit?: number;
  thread?: string;
  cwd?: string;
}

/** Adds `sessions` to the program, and to `thread` what reaches the agent's own program. */
export function addSessionCommands(
  program: Command,
  addForThread: (name: string, description: string, exampleEnd?: string) => Command,
): void {
  const count = sessionMethods.list.params.shape.limit.unwrap();
  addCommand(
    program,
    "sessions",
    "List your own Codex and Claude Code sessions, or go on from a copy of one.",
    ["sessions", "sessions 3fa9c1 --thread shop"],
  )
    .argument("[id]", "the session to copy; the original is never changed")
    .option("--agent <name>", "only this agent's")
    .option("--limit <n>", "how many to list (default: 20)", countWithin(count))
    .option("--thread <name>", "the thread that gets the copy (default: a new one)")
    .option("--cwd <dir>", "where the copy works (default: the session's folder)")
    .action((id: string | undefined, options: SessionOptions) =>
      id === undefined ? list(options) : copy(id, options),
    );
  addForThread("open", "Open a thread's session in the agent's own terminal program.")
    .option("--pause-on-error", "wait for Enter after a failure, in a window that would close")
    .action(open);
  addForThread("close", "End the terminal program that has a thread's session.").action(close);
  addForThread("command", "List the agent's own commands, or run one in a thread.", " compact")
    .argument("[command]", "its name, such as compact")
    .argument("[text...]", "what follows it")
    .action(runCommand);
}

async function list({ agent, limit, ...options }: SessionOptions): Promise<void> {
  const found = await callDaemon(sessionMethods.list, { agent, limit });
  outputFor(options).report(found, [...sessionLines(found.sessions), ...found.problems]);
}

function sessionLines(sessions: OwnSession[]): Line[] {
  if (sessions.length === 0) return ["No sessions of your own were found."];
  const rows = sessions.map(({ shortId, updatedAt, agent, cwd, problem, title }) => [
    shortId,
    dateAndTime(updatedAt),
    agent,
    problem ? `${cwd} *` : cwd,
    title,
  ]);
  return [
    ...table([["ID", "LAST USED", "AGENT", "FOLDER", "TITLE"], ...rows]),
    ...(sessions.some(({ problem }) => problem)
      ? ["* The folder is gone, or is not among the agent's roots in the configuration."]
      : []),
    "To go on from a copy: agent-bridge sessions ID",
  ];
}

async function copy(session: string, options: SessionOptions): Promise<void> {
  const thread = await callDaemon(sessionMethods.copy, {
    session,
    thread: options.thread ?? `copy-${randomBytes(4).toString("hex")}`,
    agent: options.agent,
    cwd: options.cwd === undefined ? undefined : absolutePath(options.cwd),
  });
  outputFor(options).report(thread, [
    ...threadLines(thread),
    `It has a copy of the session. Go on: agent-bridge ask --thread ${shellWord(thread.name)} "..."`,
  ]);
}

async function open(
  thread: string,
  options: JsonOption & { pauseOnError?: boolean },
): Promise<void> {
  if (!process.stdin.isTTY || options.json) {
    throw invalidInput("This opens an interactive program. Run it in a terminal, without --json.");
  }
  const { openInTerminal } = await import("../terminal");
  const output = outputFor(options);
  process.exitCode = await openInTerminal(thread, output).catch((error: unknown) => {
    output.fail(errorCodeOf(error), messageOf(error));
    return EXIT.failure;
  });
  if (process.exitCode === EXIT.ok || !options.pauseOnError) return;
  output.warn(["Press Enter to close this."]);
  await once(process.stdin, "data");
  process.stdin.pause();
}

async function close(thread: string, options: JsonOption): Promise<void> {
  const closed = await callDaemon(sessionMethods.closeTerminal, { thread });
  outputFor(options).report(closed, [`The thread ${closed.name} has its session again.`]);
}

async function runCommand(
  thread: string,
  command: string | undefined,
  words: string[],
  options: JsonOption,
): Promise<void> {
  const output = outputFor(options);
  if (command === undefined) {
    const offered = await callDaemon(sessionMethods.commands, { thread });
    output.report(offered, table(offered.commands.map((each) => [each.name, each.description])));
    return;
  }
  await withDaemon((client) =>
    followTurn(client, output, thread, () =>
      client.call(conversationMethods.send, { thread, command, text: words.join(" ") }),
    ),
  );
}
