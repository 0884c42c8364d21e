import { BridgeError } from "../../../protocol/errors";
import type { Context } from "../context";
import type { ChannelNames } from "../server/wire";
import type { Place } from "../threads";

/** People write a channel by its URL name, its display name or its id, often with ~ or #. */
export function isNamed(channel: ChannelNames, written: string): boolean {
  const wanted = written.trim().replace(/^[~#]/, "").toLowerCase();
  const names = ["O", "P"].includes(channel.type) ? [channel.name, channel.display_name] : [];
  return [channel.id, ...names].some((name) => name.toLowerCase() === wanted);
}

/** The root is empty unless the destination is a thread. */
export async function resolveDestination(context: Context, to: string | Place): Promise<Place> {
  if (typeof to !== "string") return to;
  const find = to.startsWith("@") ? directChannel : namedChannel;
  return { channelId: await find(context, to), rootId: "" };
}

async function directChannel({ client, account }: Context, to: string): Promise<string> {
  const [user] = await client.users("usernames", [to.slice(1).trim().toLowerCase()]);
  if (!user) throw new BridgeError("not_found", `there is no user ${to}`);
  return (await client.directChannel([account.bot.id, user.id])).id;
}

async function namedChannel({ client }: Context, to: string): Promise<string> {
  const [match, ...others] = (await client.channels()).filter((channel) => isNamed(channel, to));
  if (!match) {
    throw new BridgeError(
      "not_found",
      `the bot is in no channel named "${to}". Add it to that one`,
    );
  }
  if (others.length === 0) return match.id;
  const ids = [match, ...others].map(({ id }) => id).join(", ");
  throw new BridgeError("conflict", `several channels are named "${to}". Give an id: ${ids}`);
}
