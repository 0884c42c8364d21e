import { invalidInput } from "../../../protocol/errors";
import type { ChatRequest } from "../commands/command";
import { type CommandTable, errorReply } from "../commands/table";
import type { Context } from "../context";
import { Lanes } from "../lanes";
import type { Follower } from "../runs/follower";
import type { Guidance } from "../runs/guidance";
import { backOff } from "../server/back-off";
import { isTransient, Patience } from "../server/errors";
import { paragraphs } from "../text/format";
import { isAside, routedAgent } from "./addressing";
import type { Answers } from "./answers";
import { withAttachments } from "./attachments";
import { applyCorrection } from "./corrections";
import { type Inbox, isInMainBox, type OpenItem } from "./inbox";
import type { OldPosts } from "./old-posts";
import type { People } from "./people";
import { type Rival, TAKEN } from "./rival";
import type { Talk } from "./talk";

const INTERRUPTED =
  ":warning: The daemon stopped while it acted on this post, so it may or may not have taken effect. Check with `!status`.";
const FILES_LEFT = ":warning: The attachment was not passed on. Send it in a post of its own.";
const MAX_ACKNOWLEDGE_ATTEMPTS = 10;

/** What takes a post in, and acts on it. */
export interface Parts {
  inbox: Inbox;
  people: People;
  rival: Rival;
  oldPosts: OldPosts;
  answers: Answers;
  talk: Talk;
  follower: Follower;
  guidance: Guidance;
  commands: CommandTable;
}

/** Acts on each stored post once, in the order of its thread. It never waits for a turn. */
export class Dispatcher {
  private readonly lanes: Lanes;
  private readonly patience = new Patience();

  constructor(
    private readonly context: Context,
    private readonly parts: Parts,
  ) {
    this.lanes = new Lanes(context, (rootId) => this.step(rootId));
  }

  wake(rootId: string): void {
    this.lanes.wake(rootId);
  }

  wakeAll(): void {
    for (const rootId of this.parts.inbox.waitingThreads()) this.wake(rootId);
  }

  get isBusy(): boolean {
    return this.lanes.isBusy;
  }

  idle(): Promise<void> {
    return this.lanes.idle();
  }

  close(): void {
    this.lanes.close();
  }

  private async step(rootId: string): Promise<boolean> {
    const { inbox } = this.parts;
    const item = inbox.next(rootId);
    if (!item) return false;
    if (!isInMainBox(item)) return this.take(item);
    if (inbox.nextInMainBox(item.channelId)?.id !== item.id) return false;
    await this.take(item);
    const next = inbox.nextInMainBox(item.channelId);
    if (next) this.wake(next.rootId);
    return true;
  }

  private async take(item: OpenItem): Promise<boolean> {
    const { store, threads } = this.context;
    const { inbox, rival, oldPosts, commands } = this.parts;
    const { rootId } = item;
    if (item.state === "started") return this.finish(item, INTERRUPTED);
    if (item.content.corrects) {
      return this.finish(item, await applyCorrection(this.context, this.parts, item));
    }
    if (item.content.isWithdrawn || !this.isForBot(item)) return this.finish(item);
    if (await isAside(this.context, item.content)) {
      // As if it had never come, so that an edit can still address it to the bot.
      await store.write(() => inbox.forget(item.id));
      return true;
    }
    // The reaction on a post that was held is this daemon's own.
    const isOurs = item.content.age === "cleared";
    if (!isOurs && (await rival.leaves(item, this.lanes.signal))) return this.finish(item);

    // A post that has the reaction is never taken in again, so it must be on disk first.
    const saved = await store.read(() => inbox.next(rootId));
    if (saved?.id !== item.id) return true;
    void this.acknowledge(item);
    if (isInMainBox(item)) await store.write(() => threads.joinMainBox(item, item.createdAt));
    const command = commands.read(item.content.text)?.command.name;
    if (await oldPosts.intercept(item, command)) return true;
    const reply = await this.act(item).catch(async (error: unknown) => {
      // One that is committed is never repeated, and would be reported as cut off by a crash.
      if (inbox.next(rootId)?.state !== "started")
        await this.patience.rethrowUnlessSpent(this.context.client, item.id, error);
      return errorReply(this.context.log, error);
    });
    return this.finish(item, reply);
  }

  private isForBot({ rootId, createdAt, content }: OpenItem): boolean {
    const { inbox, people } = this.parts;
    const joinedAt = this.context.threads.find(rootId)?.joinedAt ?? Infinity;
    const isMeant = content.addressed || createdAt >= joinedAt || inbox.held(rootId).length > 0;
    return isMeant && people.allowed(content.userId) !== undefined;
  }

  private async act(item: OpenItem): Promise<string | undefined> {
    const { commands, answers, guidance, talk } = this.parts;
    const { text } = item.content;
    const request = this.requestOf(item);
    const call = commands.read(text);
    if (call) {
      if (!call.command.repeatable) await request.commit();
      const reply = await call.command.run({ ...request, args: call.args });
      return paragraphs(reply, request.hasFiles && !call.command.takesFiles && FILES_LEFT);
    }
    const answer = answers.answerIn(item);
    if (answer) {
      await request.commit();
      await talk.answer(request, answer);
      return request.hasFiles ? FILES_LEFT : undefined;
    }
    const mistyped = commands.adviceOn(text);
    if (mistyped) throw invalidInput(mistyped);
    if (guidance.isFollowedIn(item.rootId)) return guidance.take(request);
    await guidance.explainFollowUp(request);
    await talk.send(request, text);
    return this.context.outbox.openPromptsIn(item.rootId).length > 0
      ? "That is queued as the next turn. The request above still waits for its answer."
      : undefined;
  }

  private requestOf(item: OpenItem): ChatRequest {
    const { id, channelId, rootId, createdAt, content } = item;
    const { store } = this.context;
    const place = { channelId, rootId };
    return {
      key: `post:${id}`,
      args: content.text,
      sentAt: createdAt,
      channel: content.channel,
      agent: routedAgent(this.context, content.channel),
      place,
      isReply: id !== rootId,
      isInMainBox: isInMainBox(item),
      hasFiles: content.fileIds.length > 0,
      openThread: () => Promise.resolve(place),
      withFiles: (use) => withAttachments(this.context, content.fileIds, use),
      commit: () => store.write(() => this.parts.inbox.change(id, { state: "started" })),
    };
  }

  /** Beside the work, which a missing reaction must not hold up. */
  private async acknowledge({ id }: OpenItem): Promise<void> {
    const { client, account } = this.context;
    const { signal } = this.lanes;
    for (let attempt = 1; attempt <= MAX_ACKNOWLEDGE_ATTEMPTS && !signal.aborted; attempt += 1) {
      try {
        await client.react({ user_id: account.bot.id, post_id: id, emoji_name: TAKEN });
        return;
      } catch (error) {
        if (!isTransient(error)) return;
        await backOff(this.context, attempt, signal);
      }
    }
  }

  private async finish({ id, channelId, rootId }: OpenItem, text?: string): Promise<true> {
    const { store, outbox } = this.context;
    await store.write(() => {
      this.parts.inbox.finish(id);
      if (text) outbox.queue({ key: `post:${id}:reply`, to: { channelId, rootId }, text });
    });
    this.patience.forget(id);
    return true;
  }
}
