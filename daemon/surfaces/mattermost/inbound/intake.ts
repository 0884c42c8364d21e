import type { Context } from "../context";
import { ignoreRefusal } from "../server/errors";
import { type ChannelNames, idSchema, placeOf, type Post } from "../server/wire";
import { readMention } from "./addressing";
import { unfinishedTurns } from "./corrections";
import type { Parts } from "./dispatcher";
import type { Content } from "./inbox";
import { isTypedByAPerson } from "./people";

/** A post is stamped before it is saved, so posts can become visible out of order. */
const OVERLAP_MS = 5 * 60_000;
/** Posts that are not for the bot move the stored cursor only this often. */
const CURSOR_STEP_MS = 60_000;
const RECHECKED_POSTS = 200;
const DAY_MS = 24 * 3_600_000;

const REFUSAL =
  "This bot runs programs on its owner's machine, so it works only for the people whom its owner has allowed.";

export interface Arrival {
  post: Post;
  channel: ChannelNames;
}

/** Stores each post that is for the bot, once, together with the cursor. */
export class Intake {
  constructor(
    private readonly context: Context,
    private readonly parts: Parts,
    private readonly wake: (rootId: string) => void,
  ) {}

  /** Reads what was posted since the cursor. The first time, all that is there is history. */
  async catchUp(): Promise<void> {
    const { store, client, account } = this.context;
    const channels = await client.channels();
    const latest = channels.reduce((time, channel) => Math.max(time, channel.last_post_at), 0);
    const { beganAt, seenUntil } = account.cursor();
    if (beganAt === null) {
      const now = Math.max(client.serverNow(), this.notInFuture(latest));
      await store.write(() => account.moveCursor({ beganAt: now, seenUntil: now }));
      return;
    }

    const since = Math.max(beganAt, seenUntil - OVERLAP_MS);
    const arrivals: Arrival[] = [];
    for (const { last_post_at: lastPostAt, ...channel } of channels) {
      if (lastPostAt <= since) continue;
      try {
        for await (const post of client.channelPosts(channel.id, since)) {
          arrivals.push({ post, channel });
        }
      } catch (error) {
        // The bot has left the channel since it was listed.
        ignoreRefusal(error);
      }
    }
    arrivals.reverse().sort((a, b) => a.post.create_at - b.post.create_at);
    // Not the newest post read: another channel may have had a later one since it was read.
    await this.take(arrivals, latest, false);
  }

  takeLive(arrival: Arrival): Promise<void> {
    return this.take([arrival], arrival.post.create_at, true);
  }

  /** Finds the edits and deletions whose events were lost. A turn may have run and ended since. */
  async recoverCorrections(which: "unfinished" | "recent"): Promise<void> {
    const ofTurns = unfinishedTurns(this.context).flatMap(
      ({ idempotencyKey }) => /^post:(.+)/.exec(idempotencyKey ?? "")?.[1] ?? [],
    );
    const ofInbox = this.parts.inbox.postIds(which === "recent" ? RECHECKED_POSTS : 0);
    const ids = [...new Set([...ofTurns, ...ofInbox])].filter(
      (id) => idSchema.safeParse(id).success,
    );
    for (const post of (await this.context.client.posts(ids).catch(ignoreRefusal)) ?? []) {
      await (post.delete_at > 0 ? this.takeDeletion(post) : this.takeEdit(post));
    }
  }

  async takeEdit(post: Post): Promise<void> {
    const { client, account, settings } = this.context;
    const isByUser = this.parts.people.allowed(post.user_id) && post.user_id !== account.bot.id;
    if (!isByUser || post.edit_at === 0) return;
    if (this.isKnown(post)) return this.correct(post, false);

    // A mention was added. An older post may have been acted on, and forgotten since.
    const oldest = client.serverNow() - Math.min(settings().confirm_after_ms, DAY_MS);
    const isRecent = post.create_at > Math.max(oldest, account.cursor().beganAt ?? 0);
    if (!isRecent || !readMention(post.message, account.bot.username).mentioned) return;
    const channel = await client.channel(post.channel_id).catch(ignoreRefusal);
    if (channel) await this.takeLive({ post, channel });
  }

  async takeDeletion(post: Post): Promise<void> {
    if (this.isKnown(post) || this.context.threads.find(post.id)) await this.correct(post, true);
  }

  /** The inbox forgets a post after a day, and its turn can wait for longer. */
  private isKnown(post: Post): boolean {
    const { conversations, threads } = this.context;
    const thread = threads.conversationOf(placeOf(post).rootId);
    return Boolean(
      this.parts.inbox.find(post.id) ?? conversations.turnOfRequest(thread, `post:${post.id}`),
    );
  }

  /** Goes through its thread's queue, because the post itself may be on its way to a turn. */
  private correct(post: Post, isDeleted: boolean): Promise<void> {
    const { store, account, client } = this.context;
    const { inbox, people } = this.parts;
    const { text, mentioned } = readMention(post.message, account.bot.username);
    const place = placeOf(post);
    const id = isDeleted ? `${post.id}:deleted` : versionId(post);
    return store.write(() => {
      if (inbox.find(id)) return;
      const { state, content } = inbox.find(post.id) ?? {};
      if (content && state !== "started") {
        const addressed = content.addressed || mentioned;
        inbox.change(post.id, { content: { ...content, text, addressed, isWithdrawn: isDeleted } });
      }
      const wasTaken = !content && people.allowed(post.user_id) !== undefined;
      const change = {
        userId: post.user_id,
        text,
        fileIds: [],
        channel: { id: post.channel_id, type: "", name: "", display_name: "" },
        addressed: mentioned,
        corrects: { postId: post.id, isDeleted, wasTaken },
      };
      inbox.add({ ...place, id, createdAt: client.serverNow(), state: "new", content: change });
      store.afterCommit(() => this.wake(place.rootId));
    });
  }

  private async take(arrivals: Arrival[], seenUntil: number, isLive: boolean): Promise<void> {
    const { store, account } = this.context;
    const { inbox, people, rival } = this.parts;
    await people.refresh();
    for (const { post } of arrivals) await rival.notice(post, isLive);

    const stored = account.cursor().seenUntil;
    const cursor = Math.max(stored, this.notInFuture(seenUntil));
    const matters = (arrival: Arrival) => this.awaitedKey(arrival.post) ?? this.contentOf(arrival);
    if (cursor - stored < CURSOR_STEP_MS && !arrivals.some(matters)) return;
    await store.write(() => {
      for (const arrival of arrivals) this.record(arrival);
      account.moveCursor({ seenUntil: cursor });
      inbox.forgetBefore(cursor - DAY_MS);
    });
  }

  private record(arrival: Arrival): void {
    const { store, outbox } = this.context;
    const { inbox, people, rival } = this.parts;
    const { post } = arrival;
    const place = placeOf(post);
    const key = this.awaitedKey(post);
    if (key !== undefined) outbox.markPosted(key, post.id, post.create_at, place);

    const content = this.contentOf(arrival);
    if (!content) return;
    const item = { ...place, id: post.id, createdAt: post.create_at };
    if (post.edit_at > 0 && !inbox.find(versionId(post))) {
      inbox.add({ ...item, id: versionId(post), state: "done", content: null });
    }
    const isAllowed = people.allowed(post.user_id) !== undefined;
    if (isAllowed && !rival.isTaken(post.metadata?.reactions ?? [])) {
      inbox.add({ ...item, state: "new", content });
      store.afterCommit(() => this.wake(place.rootId));
      return;
    }
    inbox.add({ ...item, state: "done", content: null });
    if (isAllowed || rival.standbyReason !== undefined) return;
    // Once a day, so that a script which answers everything cannot keep it going.
    const refusal = `refusal:${post.user_id}:${Math.floor(post.create_at / DAY_MS)}`;
    outbox.queue({ key: refusal, to: place, text: REFUSAL });
  }

  /** An answer can overtake the response to the bot's own post, but never that post's event. */
  private awaitedKey(post: Post): string | undefined {
    const { account, outbox } = this.context;
    const marker = account.markerOf(post);
    if (marker?.part !== 0 || !account.isOwn(marker)) return undefined;
    const item = outbox.items.find({ key: marker.key });
    return item?.postId === null && item.kind === "message" ? item.key : undefined;
  }

  /** Undefined unless it is new, typed by a person, and possibly for the bot. */
  private contentOf({ post, channel }: Arrival): Content | undefined {
    const { account, threads } = this.context;
    const { inbox, people, commands } = this.parts;
    const userId = post.user_id;
    if (userId === account.bot.id || !isTypedByAPerson(post) || inbox.find(post.id))
      return undefined;

    const { mentioned, text } = readMention(post.message, account.bot.username);
    const isAllowed = people.allowed(userId) !== undefined;
    const isCommand = isAllowed && commands.read(text) !== undefined;
    const addressed = mentioned || channel.type === "D" || isCommand;
    const inOurThread = threads.find(post.root_id) !== undefined || inbox.hasOpen(post.root_id);
    if (!addressed && !(isAllowed && inOurThread)) return undefined;
    return { userId, text, fileIds: post.file_ids, channel, addressed };
  }

  /** An imported post can carry any date, and must not take the cursor along. */
  private notInFuture(time: number): number {
    return Math.min(time, this.context.client.serverNow() + 2000);
  }
}

/** One edit is announced again when its post is pinned, and found again after each outage. */
function versionId({ id, edit_at }: Post): string {
  return `${id}:${edit_at}`;
}
