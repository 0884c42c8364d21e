import { lastRestoration } from "../../../host/state-folder";
import { duration } from "../../../present/wording";
import { decisionIn } from "../../../present/yes-or-no";
import type { Context } from "../context";
import { EMOJI, WHICH_REQUEST } from "../outbound/turn-wording";
import type { OutboxItem } from "../outbox";
import type { Inbox, OpenItem } from "./inbox";

const HOW = "React or reply: :white_check_mark: `yes` or :x: `no`.";
/** These start nothing, and a turn that is running must stay within reach. */
const NEVER_WAIT = ["stop", "status", "help"];
/** The server's time is known to the second. */
const CLOCK_SLACK_MS = 1000;

/** A post that is found long after it was written waits for a yes, and its thread waits with it. */
export class OldPosts {
  private readonly restoredAt: number | undefined;

  constructor(
    private readonly context: Context,
    private readonly inbox: Inbox,
    private readonly wake: (rootId: string) => void,
  ) {
    this.restoredAt = lastRestoration(context.paths)?.at;
  }

  /** Resolves to true if it held the post, or took it as the answer. */
  async intercept(item: OpenItem, command: string | undefined): Promise<boolean> {
    const { store, client, outbox, threads, settings } = this.context;
    const { id, channelId, rootId, content } = item;
    const ageMs = client.serverNow() - item.createdAt;
    const isForgotten = ageMs + CLOCK_SLACK_MS > this.msSinceRestore();
    if (isForgotten && content.age !== "cleared" && (await this.wasAnswered(item))) {
      await store.write(() => this.inbox.finish(id));
      return true;
    }
    const isOld = content.age !== "cleared" && (isForgotten || ageMs > settings().confirm_after_ms);
    const prompt = this.promptIn(rootId);
    if (!isOld && (!prompt || NEVER_WAIT.includes(command ?? ""))) return false;

    const to = { channelId, rootId };
    const sawPrompt = item.createdAt >= (prompt?.postedAt ?? Infinity);
    const decision = sawPrompt ? decisionIn(content.text) : undefined;
    await store.write(() => {
      if (decision) {
        this.inbox.finish(id);
        // A turn that outlived the outage may be asking too, and the word may be meant for it.
        const asking = outbox.openPromptsIn(rootId);
        if (asking.length > 1) outbox.queue({ key: `post:${id}:reply`, to, text: WHICH_REQUEST });
        else this.release(rootId, decision !== "no");
        return;
      }
      this.inbox.change(id, {
        state: "held",
        content: isOld ? { ...content, age: "old" } : content,
      });
      // So that what follows is for the bot, even if this post is dropped.
      if (command === undefined && content.addressed) threads.join(to, item.createdAt);
      if (!prompt) {
        const text = `:hourglass: This was written ${duration(ageMs)} ago, while the bridge was away. Run it now, and whatever followed it here? ${HOW}`;
        const asks = { inquiry: null, choices: [EMOJI.once, EMOJI.no] };
        outbox.queue({ key: promptKey(item), to, text }, { asks });
      } else if (sawPrompt) {
        const text = "This waits until you say `yes` or `no` to the older posts above.";
        outbox.queue({ key: `post:${id}:waits`, to, text });
      }
    });
    return true;
  }

  /** Only inside `store.write`. Posts that merely waited behind the old ones run either way. */
  release(rootId: string, runOld: boolean): void {
    const { store, outbox } = this.context;
    const held = this.inbox.held(rootId);
    if (!held[0]) return;
    const verdict = runOld ? "You confirmed them." : "You dropped them.";
    outbox.conclude(
      promptKey(held[0]),
      `:hourglass: Posts had waited while the bridge was away. **${verdict}**`,
    );
    for (const { id, content } of held) {
      if (content.age === "old" && !runOld) this.inbox.finish(id);
      else this.inbox.change(id, { state: "new", content: { ...content, age: "cleared" } });
    }
    store.afterCommit(() => {
      for (const item of held) this.wake(item.rootId);
    });
  }

  /** A restored database does not know which of the posts since its backup were handled. */
  private msSinceRestore(): number {
    return this.restoredAt === undefined ? Infinity : this.context.clock.now() - this.restoredAt;
  }

  /** Whether the bot replied after it, before the restore. */
  private async wasAnswered({ rootId, createdAt }: OpenItem): Promise<boolean> {
    const { client, account } = this.context;
    const restoredAt = client.serverNow() + CLOCK_SLACK_MS - this.msSinceRestore();
    const replies: number[] = [];
    for await (const post of client.threadPosts(rootId)) {
      if (post.user_id === account.bot.id) replies.push(post.create_at);
    }
    return replies.some((at) => at >= createdAt && at <= restoredAt);
  }

  private promptIn(rootId: string): OutboxItem | undefined {
    const [first] = this.inbox.held(rootId);
    return first && this.context.outbox.items.find({ key: promptKey(first) });
  }
}

function promptKey({ id }: OpenItem): string {
  return `post:${id}:old`;
}
