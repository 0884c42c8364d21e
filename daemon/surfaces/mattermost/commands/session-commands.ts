import { parseParams } from "../../../client/rpc";
import { shellWord } from "../../../host/shell-word";
import { isInTerminal } from "../../../present/holds";
import { excerpt } from "../../../present/plain-text";
import { counted, dateAndTime } from "../../../present/wording";
import { conversationMethods } from "../../../protocol/conversation-api";
import { BridgeError, invalidInput } from "../../../protocol/errors";
import { MAX_LISTED_SESSIONS, sessionMethods } from "../../../protocol/session-api";
import type { CommandContext } from "../context";
import { exchangeText } from "../outbound/terminal-posts";
import { originOf } from "../outbound/turn-replies";
import { code, paragraphs } from "../text/format";
import { ownConversation } from "../threads";
import type { ChatCommand, ChatRequest } from "./command";
import { settingsLine } from "./thread-commands";

const SHOWN_SESSIONS = 10;
const SHOWN_COMMANDS = 50;
const DESCRIPTION_CHARACTERS = 100;

/** The commands that reach the agent's own program: its sessions, its terminal and its commands. */
export function sessionCommands(context: CommandContext): ChatCommand[] {
  const { conversations, store, threads, talk } = context;

  async function run(request: ChatRequest, command: string, text: string): Promise<undefined> {
    const thread = talk.existing(request).name;
    const origin = originOf(await request.openThread());
    const params = { thread, command, text, origin, idempotencyKey: request.key };
    await conversations.send(parseParams(conversationMethods.send, params));
    return undefined;
  }

  async function listCommands(request: ChatRequest): Promise<string> {
    const { commands } = await conversations.commands({ thread: talk.existing(request).name });
    const lines = commands
      .slice(0, SHOWN_COMMANDS)
      .map(
        ({ name, description }) =>
          `- ${code(`!command ${name}`)} ${excerpt(description, DESCRIPTION_CHARACTERS)}`,
      );
    const rest = commands.length - lines.length;
    return paragraphs(lines.join("\n"), rest > 0 && `There are ${rest} more.`);
  }

  async function copy(request: ChatRequest): Promise<string> {
    const joined = await talk.join(request);
    // As with `!new`, the main box moves on, and its earlier conversation stays as it is.
    const thread = request.isInMainBox ? ownConversation(joined.rootId) : joined.thread;
    const session = request.args.replace(/[`.!]/g, "");
    const copied = await conversations.ownSessions.copy(
      parseParams(sessionMethods.copy, { thread, session }),
    );
    if (request.isInMainBox) await store.write(() => threads.startAnother(joined));
    const last = conversations.get({ thread, limit: 1 }).turns[0];
    return paragraphs(
      `This goes on from a copy of that session. The original stays as it is. ${settingsLine(copied)}`,
      last?.elsewhere === "copy" && `It ended with this.\n\n${exchangeText(last)}`,
    );
  }

  async function terminal(request: ChatRequest): Promise<string> {
    const { name, holds } = talk.existing(request);
    if (/^close\b/i.test(request.args)) {
      await conversations.terminals.close({ thread: name });
      return "The terminal program has ended, and this thread has its session again.";
    }
    if (request.args) throw invalidInput("Send `!terminal`, or `!terminal close`.");
    return isInTerminal({ holds })
      ? "This thread's session is open in a terminal. `!terminal close` ends that program."
      : `Run this on the daemon's machine: ${code(`agent-bridge thread open ${shellWord(name)}`)}`;
  }

  return [
    {
      name: "sessions",
      usage: "[ID]",
      summary: "List your own Codex and Claude Code sessions, or go on from a copy of one.",
      run(request) {
        requireOwnerAlone(context, request);
        return request.args ? copy(request) : listSessions(context);
      },
    },
    {
      name: "terminal",
      usage: "[close]",
      summary: "Show how to open this session in a terminal, or take it back from one.",
      run: terminal,
    },
    {
      name: "compact",
      usage: "[TEXT]",
      summary: "Have the agent summarize a long session, to free up its context.",
      repeatable: true,
      run: (request) => run(request, "compact", request.args),
    },
    {
      name: "command",
      usage: "[NAME [TEXT]]",
      summary: "List the agent's own commands, or run one.",
      repeatable: true,
      run(request) {
        const [, name, text = ""] = /^(\S+?)[.,]?(?:\s+([^]*))?$/.exec(request.args) ?? [];
        return name === undefined ? listCommands(request) : run(request, name, text);
      },
    },
  ];
}

/** The sessions are those of whoever owns this machine's account, and are shown to nobody else. */
function requireOwnerAlone(context: CommandContext, { channel }: ChatRequest): void {
  const { owner, allowed_users: allowed } = context.settings();
  const name = owner ?? (allowed.length === 1 ? allowed[0] : undefined);
  const user = name === undefined ? undefined : context.people.allowedByName(name);
  if (!user) {
    const message = `This machine's sessions are shown only to their owner. Name that allowed user as mattermost.owner in the configuration.`;
    throw new BridgeError("unauthorized", message);
  }
  // A direct channel is named by the ids of its two members.
  const members = channel.type === "D" ? channel.name.split("__") : [];
  if (members.includes(user.id) && members.includes(context.account.bot.id)) return;
  const message = "This machine's sessions are shown only to their owner, in a direct message.";
  throw new BridgeError("unauthorized", message);
}

/** A folder that the config keeps from chat is not named, and nor is what was said there. */
async function listSessions({ conversations }: CommandContext): Promise<string> {
  const { sessions, problems } = await conversations.ownSessions.list({
    limit: MAX_LISTED_SESSIONS,
  });
  const usable = sessions.filter(({ problem }) => problem === null);
  const lines = usable
    .slice(0, SHOWN_SESSIONS)
    .map(
      ({ shortId, title, agent, cwd, updatedAt }) =>
        `- ${code(`!sessions ${shortId}`)} ${code(title || "No title")} · ${agent} in ${code(cwd)} · ${dateAndTime(updatedAt)}`,
    );
  const leftOut = sessions.length - usable.length;
  return paragraphs(
    lines.length > 0
      ? "Send one of these to go on from a copy:"
      : "There is no session to go on from.",
    lines.join("\n"),
    leftOut > 0 &&
      `Left out: ${counted(leftOut, "session")} whose folder is gone, or is not among the agent's \`roots\` in the configuration.`,
    ...problems.map((problem) => `:warning: ${problem}`),
  );
}
