import type { Context } from "../context";
import type { Client } from "../server/client";
import { idSchema, type Post, type User } from "../server/wire";

/** A webhook, a slash command's reply and a bridge with a person's token post under that person's id. */
const NOT_TYPED_BY_THE_AUTHOR = [
  "from_bot",
  "from_webhook",
  "from_oauth_app",
  "from_plugin",
  "agent_bridge",
];

/** Props can be forged, so they only ever count against a post. */
export function isTypedByAPerson(post: Post): boolean {
  const relayed = NOT_TYPED_BY_THE_AUTHOR.some((name) => post.props?.[name] !== undefined);
  return post.type === "" && !post.remote_id && !relayed;
}

/** Who may use the bot. Nobody may, unless the configuration names them. */
export class People {
  private users: User[] = [];
  private lookedUp: string | undefined;

  constructor(private readonly context: Context) {}

  /** Looks the names up if the list has changed, or in any case. */
  async refresh(always = false): Promise<void> {
    const { client, problems, account } = this.context;
    const entries = this.entries();
    if (!always && this.lookedUp === entries.join()) return;
    const found = await findPeople(client, entries);
    // With a person's token, the choices that the bridge puts under a request would answer it.
    this.users = found.filter((user) => user.id !== account.bot.id);
    this.lookedUp = entries.join();
    problems.setCondition("people", this.problemWith(entries));
  }

  /** Taking someone off the list works at once, with no lookup. */
  allowed(userId: string): User | undefined {
    const user = this.users.find(({ id }) => id === userId);
    return user && this.entries().some((entry) => isEntryOf(user, entry)) ? user : undefined;
  }

  allowedByName(written: string): User | undefined {
    const user = this.users.find((each) =>
      isEntryOf(each, written.replace(/^@/, "").toLowerCase()),
    );
    return user && this.allowed(user.id);
  }

  private entries(): string[] {
    return this.context.settings().allowed_users.map(normalEntry);
  }

  private problemWith(entries: string[]): string | undefined {
    if (entries.length === 0) {
      return "Nobody may use the bot yet. Add your user name to mattermost.allowed_users.";
    }
    const { bot } = this.context.account;
    if (entries.some((entry) => isEntryOf(bot, entry))) {
      return `The token belongs to ${bot.username}, whose posts and reactions therefore never count. Use a bot's token, and keep that bot out of mattermost.allowed_users.`;
    }
    const unknown = unknownEntries(entries, this.users);
    if (unknown.length === 0) return undefined;
    return `No person on this server is named ${unknown.join(" or ")}. Correct mattermost.allowed_users.`;
  }
}

export function normalEntry(written: string): string {
  return written.trim().replace(/^@/, "").toLowerCase();
}

/** By name or by id. Bots are left out. */
export async function findPeople(client: Client, entries: string[]): Promise<User[]> {
  const isId = (entry: string) => idSchema.safeParse(entry).success;
  const names = entries.filter((entry) => !isId(entry));
  const found = [
    ...(await client.users("ids", entries.filter(isId))),
    ...(await client.users("usernames", names)),
  ];
  return found.filter((user) => !user.is_bot);
}

export function unknownEntries(entries: string[], users: User[]): string[] {
  return entries.filter((entry) => !users.some((user) => isEntryOf(user, entry)));
}

function isEntryOf(user: User, entry: string): boolean {
  return entry === user.id || entry === user.username;
}
