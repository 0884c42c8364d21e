import { didYouMean } from "../../../config/suggest";
import { messageOf } from "../../../host/errors";
import type { Logger } from "../../../host/log";
import { asFlag } from "../../../present/options/naming";
import { BridgeError } from "../../../protocol/errors";
import { ServerError } from "../server/errors";
import { paragraphs } from "../text/format";
import type { ChatCommand } from "./command";

/**
 * With the space and the punctuation that a phone adds. A post that starts with a slash arrives
 * only if a space came first, or the sender insisted.
 */
const COMMAND = /^(?:[!！] ?|\/bridge\s+|\/)([a-z]+)(?:[.,:;!?…]*(?:\s+|$)|[。，！])([^]*)$/i;

export class CommandTable {
  private readonly commands: ChatCommand[];

  constructor(commands: ChatCommand[]) {
    const help = { name: "help", usage: "", summary: "Show this list.", run: () => this.help() };
    this.commands = [{ ...help, repeatable: true }, ...commands];
  }

  get awaitsReply(): boolean {
    return this.commands.some((command) => command.awaitsReply?.());
  }

  read(text: string): { command: ChatCommand; args: string } | undefined {
    const [, word = "", args = ""] = COMMAND.exec(text) ?? [];
    const command = this.commands.find(({ name }) => name === word.toLowerCase());
    return command && { command, args: args.trim() };
  }

  /** For text that looks like a command and is none, so that a typo does not start an agent. */
  adviceOn(text: string): string | undefined {
    const word = /^[!！]\S/.test(text) ? COMMAND.exec(text)?.[1] : undefined;
    if (word === undefined) return undefined;
    const names = this.commands.map(({ name }) => name);
    return `There is no command \`!${word}\`. ${didYouMean(word, names)}`;
  }

  private help(): string {
    const lines = this.commands.map(
      ({ name, usage, summary }) => `- \`!${[name, usage].join(" ").trim()}\` ${summary}`,
    );
    return paragraphs(
      "Mention the bot to start a thread with an agent. Replies in that thread need no mention. Direct messages are one conversation until `!new`.",
      lines.join("\n"),
    );
  }
}

export function errorReply(log: Logger, error: unknown): string {
  if (error instanceof BridgeError) return `:warning: ${messageOf(error, asFlag)}`;
  if (error instanceof ServerError) {
    return `:warning: Nothing was run, because a request to Mattermost failed: ${error.message}. Send it again.`;
  }
  log.error({ err: error }, "A request from Mattermost failed");
  return `:warning: The bridge failed on this: ${messageOf(error)}. \`agent-bridge logs\` has the details.`;
}
