import { randomBytes } from "node:crypto";
import { type Command, Option } from "commander";
import { type ThreadAccess, threadAccessSchema } from "../../../protocol/conversation";
import { conversationMethods } from "../../../protocol/conversation-api";
import { followTurn } from "../ask/follow";
import { addCommand, type JsonOption, outputFor } from "../command";
import { withDaemon } from "../daemon";
import {
  absolutePath,
  addSettingOptions,
  argument,
  countWithin,
  type SettingOptions,
  settingsFrom,
} from "../options";
import { typedOrPiped } from "../text-input";

interface AskOptions extends JsonOption, SettingOptions {
  thread?: string;
  file?: string[];
  access?: ThreadAccess;
  goalBudget?: number;
}

export function addAskCommand(program: Command): void {
  const budget = conversationMethods.send.params.shape.goalBudget.unwrap();
  const access = new Option(
    "--access <level>",
    "what the agent may do in this turn; no more than its config allows",
  );
  const command = addCommand(
    program,
    "ask",
    "Ask one agent, and print its answer. Progress goes to standard error, and Ctrl-C stops the turn.",
    [
      'ask "What does this error mean?" --file crash.png',
      'ask --agent codex --thread shop --cwd ~/code/shop "Why is checkout slow?"',
      'ask --thread shop "Fix it"',
    ],
  );
  addSettingOptions(command)
    .argument("[text...]", "the request, or - to read it from standard input")
    .option("--thread <name>", "the thread to continue or create (default: a new one)")
    .option(
      "--file <file>",
      "a file or image to attach (repeatable)",
      argument((file) => [file]),
    )
    .addOption(access.choices(threadAccessSchema.options))
    .option(
      "--goal-budget <tokens>",
      "keep working until the task is done or this many tokens are spent (Codex only)",
      countWithin(budget),
    )
    .action(ask);
}

async function ask(words: string[], options: AskOptions): Promise<void> {
  const request = {
    thread: options.thread ?? `ask-${randomBytes(4).toString("hex")}`,
    text: await typedOrPiped(words.join(" ")),
    attachments: options.file?.map((file) => ({ path: absolutePath(file) })),
    ...settingsFrom(options),
    access: options.access,
    goalBudget: options.goalBudget,
  };
  await withDaemon((client) =>
    followTurn(client, outputFor(options), request.thread, () =>
      client.call(conversationMethods.send, request),
    ),
  );
}
