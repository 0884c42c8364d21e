import { pause } from "../../../host/clock";
import type { Context } from "../context";
import { ignoreRefusal } from "../server/errors";
import { placeOf, type Post, type Reaction } from "../server/wire";
import { code } from "../text/format";
import type { OpenItem } from "./inbox";

/** The bot's reaction to each post that it has stored. */
export const TAKEN = "eyes";

/** Two daemons with one token both get every post. The one that began later serves. */
export class Rival {
  private serving: { host: string; since: number } | undefined;

  constructor(private readonly context: Context) {}

  /** Undefined unless this daemon stands by. */
  get standbyReason(): string | undefined {
    if (!this.serving) return undefined;
    return `Another daemon, on ${this.serving.host}, serves this bot. Stop one of the two, or give each a bot of its own.`;
  }

  /** A post found while catching up does not show that its daemon still runs. */
  async notice(post: Post, isLive: boolean): Promise<void> {
    const { account, problems, store, outbox } = this.context;
    const marker = account.markerOf(post);
    if (!marker || (account.isOwn(marker) && marker.host === account.host)) return;
    const { host, servingSince: since } = marker;
    if (since < account.servingSince) {
      if (!isLive) return;
      problems.report(
        `Another daemon, on ${host}, also answered as this bot. It stands by when it sees this one's posts.`,
      );
    } else if (since !== this.serving?.since) {
      this.serving = { host, since };
      problems.onChange();
      const text =
        `:warning: Two daemons serve this bot, so a post may have run twice. The one on ` +
        `${code(host)} goes on, and the one on ${code(account.host)} stands by.`;
      await store.write(() => outbox.queue({ key: `standby:${since}`, to: placeOf(post), text }));
    }
  }

  isTaken(reactions: Reaction[]): boolean {
    const { id } = this.context.account.bot;
    return reactions.some(({ user_id, emoji_name }) => user_id === id && emoji_name === TAKEN);
  }

  /** While standing by, gives the other daemon time to take a post, and takes over if it does not. */
  async leaves(item: OpenItem, signal: AbortSignal): Promise<boolean> {
    if (!this.serving) return false;
    const { account, client, clock, settings, problems } = this.context;
    const other = this.serving;
    const graceMs = 2 * settings().heartbeat_ms;
    await pause(clock, Math.min(item.createdAt + graceMs - client.serverNow(), graceMs), signal);
    signal.throwIfAborted();
    const reactions = await client.reactions(item.id).catch(ignoreRefusal);
    if (!reactions || this.isTaken(reactions)) return true;
    account.servingSince = Math.max(client.serverNow(), other.since + 1);
    this.serving = undefined;
    problems.report(`The daemon on ${other.host} left a post unanswered, so this one took over.`);
    return false;
  }
}
