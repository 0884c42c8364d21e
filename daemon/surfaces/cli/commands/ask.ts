import { randomBytes } from "node:crypto";
import { homedir } from "node:os";
import { text as readAll } from "node:stream/consumers";
import { type Command, Option } from "commander";
import { type ThreadAccess, threadAccessSchema } from "../../../protocol/conversation";
import { conversationMethods } from "../../../protocol/conversation-api";
import { resolveUserPath } from "../../../protocol/paths";
import { followTurn } from "../ask/follow";
import { addCommand, type JsonOption, outputFor } from "../command";
import { withDaemon } from "../daemon";
import { repeated, wholeNumber } from "../parsers";

interface AskOptions extends JsonOption {
  agent?: string;
  thread?: string;
  cwd?: string;
  file?: string[];
  access?: ThreadAccess;
  model?: string;
  goalBudget?: number;
}

export function addAskCommand(program: Command): void {
  const budget = conversationMethods.send.params.shape.goalBudget.unwrap();
  const access = new Option("--access <level>", "for this turn, at most the agent's own");
  addCommand(
    program,
    "ask",
    "Ask one agent, and print its answer. Progress goes to standard error, and Ctrl-C stops the turn.",
    [
      'ask "What does this error mean?" --file crash.png',
      'ask --agent codex --thread shop --cwd ~/code/shop "Why is checkout slow?"',
      'ask --thread shop "Fix it"',
    ],
  )
    .argument("[text...]", "the request, or - to read it from standard input")
    .option("--agent <agent>", "the thread's agent; a new one is given the conversation so far")
    .option("--thread <name>", "the thread to continue or create (default: a new one)")
    .option("--cwd <dir>", "the thread's directory, inside the agent's workdir or roots")
    .option("--file <file>", "a file or image to attach (repeatable)", repeated)
    .addOption(access.choices(threadAccessSchema.options))
    .option("--model <model>", "the thread's model, or \"default\" for the agent's own")
    .option("--goal-budget <tokens>", "work on it as a goal, up to this", wholeNumber(budget))
    .action(ask);
}

async function ask(words: string[], options: AskOptions): Promise<void> {
  const absolute = (path: string) => resolveUserPath(path, homedir(), process.cwd());
  const typed = words.join(" ");
  const request = {
    thread: options.thread ?? `ask-${randomBytes(4).toString("hex")}`,
    text: typed === "-" ? await readAll(process.stdin) : typed,
    attachments: options.file?.map((file) => ({ path: absolute(file) })),
    agent: options.agent,
    model: options.model === "default" ? null : options.model,
    cwd: options.cwd === undefined ? undefined : absolute(options.cwd),
    access: options.access,
    goalBudget: options.goalBudget,
  };
  await withDaemon((client) =>
    followTurn(client, outputFor(options), () => client.call(conversationMethods.send, request)),
  );
}
