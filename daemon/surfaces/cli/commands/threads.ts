import type { Command } from "commander";
import { counted } from "../../../present/wording";
import { conversationMethods as methods } from "../../../protocol/conversation-api";
import { followTurn } from "../ask/follow";
import { addCommand, type JsonOption, outputFor } from "../command";
import { callDaemon, withDaemon } from "../daemon";
import { addSettingOptions, countWithin, type SettingOptions, settingsFrom } from "../options";
import {
  howToAnswer,
  inquiryLines,
  threadLines,
  threadListLines,
  turnLines,
} from "../render/thread";
import { addSessionCommands } from "./sessions";

const NAME_HELP = "a name from `agent-bridge threads`";
const TURN_HELP = "a turn's id from `agent-bridge thread show`";

interface PageOptions extends JsonOption {
  limit?: number;
}

export function addThreadCommands(program: Command): void {
  const threadCount = methods.list.params.shape.limit.unwrap();
  addCommand(program, "threads", "List threads, the most recently used first.", ["threads"])
    .option("--limit <n>", "how many (default: 50)", countWithin(threadCount))
    .action(async (options: PageOptions) => {
      const page = await callDaemon(methods.list, { limit: options.limit });
      const more = page.nextCursor === null ? [] : ["There are more: raise --limit."];
      outputFor(options).report(page, [...threadListLines(page.threads), ...more]);
    });

  const group = program.command("thread").description("Show, steer, stop or retry one thread.");
  const turnCount = methods.get.params.shape.limit.unwrap();
  addForThread(group, "show", "Show a thread's latest turns, and what waits for your answer.")
    .option("--limit <n>", "how many turns", countWithin(turnCount), 5)
    .action(show);
  addForThread(
    group,
    "steer",
    "Send more instructions to an agent while it works. If it cannot take them now, they become its next turn.",
    ' "Leave the tests alone"',
  )
    .argument("<text...>", "what to add")
    .action(steer);
  addForThread(group, "stop", "Stop one turn, or the running one and all that are queued.")
    .argument("[turn]", TURN_HELP)
    .action(stop);
  addForThread(group, "retry", "Retry a turn that failed, was stopped or was cut off.")
    .argument("[turn]", `${TURN_HELP} (default: the latest such turn)`)
    .action(retry);
  addCommand(group, "answer", "Answer an agent's permission request or question.", [
    "thread answer 9c41d07be2a6 once",
    'thread answer 9c41d07be2a6 "Use Postgres"',
  ])
    .argument("<id>", "the request's id, from `ask` or `thread show`")
    .argument("<answer...>", "once, turn, thread or no for a permission; any text for a question")
    .action(answer);
  const setHelp = "Change a thread's agent, model or directory for the requests that follow.";
  addSettingOptions(addForThread(group, "set", setHelp, " --agent claude")).action(configure);
  addForThread(
    group,
    "new",
    "Give a thread a fresh session. The agent forgets the earlier turns.",
  ).action(newSession);
  addForThread(group, "remove", "Delete an idle thread and the copies of its files.").action(
    remove,
  );
  addSessionCommands(program, (...command) => addForThread(group, ...command));
}

function addForThread(group: Command, name: string, description: string, exampleEnd = ""): Command {
  const examples = [`thread ${name} shop${exampleEnd}`];
  return addCommand(group, name, description, examples).argument("<name>", NAME_HELP);
}

async function show(thread: string, options: PageOptions): Promise<void> {
  const detail = await callDaemon(methods.get, { thread, limit: options.limit });
  outputFor(options).report(detail, [
    ...threadLines(detail),
    ...(detail.more ? ["There are earlier turns: raise --limit."] : []),
    ...detail.turns.flatMap((turn) => ["", ...turnLines(turn)]),
    ...detail.inquiries.flatMap((inquiry) => ["", ...inquiryLines(inquiry), howToAnswer(inquiry)]),
  ]);
}

async function steer(thread: string, words: string[], options: JsonOption): Promise<void> {
  const turn = await callDaemon(methods.steer, { thread, text: words.join(" ") });
  outputFor(options).report(turn, [
    turn.status === "merged"
      ? "The running turn has taken it in."
      : `No running turn could take it, so it is the thread's next turn, ${turn.id}.`,
  ]);
}

async function stop(thread: string, turn: string | undefined, options: JsonOption): Promise<void> {
  const result = await callDaemon(methods.stop, { thread, turn });
  const count = result.stopped.length;
  outputFor(options).report(result, [
    count === 0 ? "There was nothing to stop." : `Stopped ${counted(count, "turn")}.`,
  ]);
}

function retry(thread: string, turn: string | undefined, options: JsonOption): Promise<void> {
  return withDaemon((client) =>
    followTurn(client, outputFor(options), thread, () =>
      client.call(methods.retry, { thread, turn }),
    ),
  );
}

async function answer(inquiry: string, words: string[], options: JsonOption): Promise<void> {
  const closed = await callDaemon(methods.answer, { inquiry, answer: words.join(" ") });
  outputFor(options).report(closed, ["The agent has your answer."]);
}

async function configure(thread: string, options: JsonOption & SettingOptions): Promise<void> {
  const changed = await callDaemon(methods.configure, { thread, ...settingsFrom(options) });
  outputFor(options).report(changed, threadLines(changed));
}

async function newSession(thread: string, options: JsonOption): Promise<void> {
  const changed = await callDaemon(methods.newSession, { thread });
  outputFor(options).report(changed, [`The next request to ${changed.name} starts afresh.`]);
}

async function remove(thread: string, options: JsonOption): Promise<void> {
  outputFor(options).report(await callDaemon(methods.remove, { thread }), [`Removed ${thread}.`]);
}
