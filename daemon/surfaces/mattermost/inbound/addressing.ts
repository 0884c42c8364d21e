// Whether a post is for the bot, and which agent takes it.
import type { Context } from "../context";
import { isNamed } from "../outbound/destinations";
import { ignoreRefusal } from "../server/errors";
import type { ChannelNames } from "../server/wire";
import type { Content } from "./inbox";

const EVERYONE = ["all", "channel", "here"];
const CODE = /(`{3,}|~{3,})[^]*?(\1|$)|`[^`\n]+`/g;

/**
 * Whether a post mentions the bot outside code, and its text without a mention at the start. The
 * event's own `mentions` will not do: it is also set for @channel, and REST has nothing like it.
 */
export function readMention(
  message: string,
  botName: string,
): { mentioned: boolean; text: string } {
  // A name can hold dots and dashes, and a sentence can end with them.
  const mention = String.raw`@${botName.replace(/\W/g, "\\$&")}(?![._-]*[\p{L}\p{N}])`;
  const anywhere = new RegExp(String.raw`(?<![\p{L}\p{N}@/])${mention}`, "iu");
  const leading = new RegExp(String.raw`^\s*${mention}[:,]?`, "iu");
  return {
    mentioned: anywhere.test(message.replace(CODE, " ")),
    text: message.replace(leading, "").trim(),
  };
}

/** The name with which a post begins, unless it also mentions the bot. It may be nobody's. */
export function otherAddressee(message: string, botName: string): string | undefined {
  if (readMention(message, botName).mentioned) return undefined;
  return /^\s*@([a-z][\w.-]*?)[.,:!?]*(\s|$)/i.exec(message)?.[1]?.toLowerCase();
}

/** Whether it is talk between people. "@Override is missing" is not, unless someone has that name. */
export async function isAside({ account, client }: Context, content: Content): Promise<boolean> {
  const name = content.addressed ? undefined : otherAddressee(content.text, account.bot.username);
  if (name === undefined) return false;
  if (EVERYONE.includes(name)) return true;
  return Boolean((await client.users("usernames", [name]).catch(ignoreRefusal))?.length);
}

export function routedAgent(
  { settings, agents }: Context,
  channel: ChannelNames,
): string | undefined {
  const { channels, default_agent } = settings();
  const route = Object.entries(channels).find(([name]) => isNamed(channel, name));
  return route?.[1] ?? default_agent ?? agents.names()[0];
}

export function routingProblem({ settings, agents }: Context): string | undefined {
  const { channels, default_agent } = settings();
  const routed = [default_agent ?? [], Object.values(channels)].flat();
  const unknown = routed.find((name) => !agents.names().includes(name));
  return unknown && `The mattermost section routes to "${unknown}", but there is no such agent.`;
}
