import { within } from "../../../host/clock";
import { BridgeError } from "../../../protocol/errors";
import type { Context } from "../context";
import { Lanes } from "../lanes";
import { concludingKey, type OutboxItem } from "../outbox";
import { ignoreRefusal, isRefusal } from "../server/errors";
import { renderPosts } from "../text/split";
import { deliver } from "./delivery";
import { Preparation } from "./parts";

const FAREWELL_MS = 3000;

/** Empties the outbox. A thread's posts and edits go one at a time, so none overtakes another. */
export class Sender {
  private readonly lanes: Lanes;
  private readonly preparations = new Map<string, Preparation>();
  /** By lane and key: the latest text of each working post. Losing one in a crash does no harm. */
  private readonly previews = new Map<string, Map<string, string>>();
  private readonly uneditable = new Set<string>();

  constructor(
    private readonly context: Context,
    private readonly onThreadGone: (rootId: string) => void,
  ) {
    this.lanes = new Lanes(context, (lane) => this.step(lane));
    context.outbox.onQueued((lane) => this.lanes.wake(lane));
  }

  wakeAll(): void {
    for (const lane of this.context.outbox.backlog().keys()) this.lanes.wake(lane);
  }

  /** Shows this text in a working post, once nothing more important waits in its thread. */
  preview(rootId: string, key: string, text: string): void {
    if (this.uneditable.has(key)) return;
    const previews = this.previews.get(rootId) ?? new Map<string, string>();
    this.previews.set(rootId, previews.set(key, text));
    this.lanes.wake(rootId);
  }

  /** Gives the last words a moment to leave. The next daemon sends whatever has not. */
  async close(isConnected: boolean): Promise<void> {
    if (isConnected) await within(this.context.clock, FAREWELL_MS, this.lanes.idle());
    this.lanes.close();
    this.context.client.close();
    await this.lanes.idle();
  }

  private async step(lane: string): Promise<boolean> {
    const item = this.context.outbox.next(lane);
    if (!item) return this.showPreview(lane);
    await (item.kind === "edit" ? this.conclude(item) : this.send(item));
    return true;
  }

  private async send(item: OutboxItem): Promise<void> {
    const { store, outbox, problems, log } = this.context;
    const { key, lane, destination } = item;
    const begun = this.preparations.get(lane);
    const preparation = begun?.item.key === key ? begun : new Preparation(this.context, item);
    this.preparations.set(lane, preparation);
    try {
      await deliver(this.context, item, preparation);
    } catch (error) {
      if (!isRefusal(error) && !(error instanceof BridgeError)) throw error;
      const where = typeof destination === "string" ? destination : `thread ${lane}`;
      const problem = `A message to ${where} was not delivered: ${error.message}.`;
      log.warn({ key }, `Mattermost: ${problem}`);
      await store.write(() => outbox.end(key, { state: "failed", problem }));
      if (isRefusal(error) && error.meansThreadIsGone) this.onThreadGone(lane);
    }
    this.preparations.delete(lane);
    if (outbox.outcome(key)?.problem) problems.onChange();
  }

  private async conclude({ key, edits, text }: OutboxItem): Promise<void> {
    const { store, outbox, client } = this.context;
    const target = outbox.items.find({ key: edits ?? "" });
    const postId = target?.postId ?? null;
    if (target && postId !== null) {
      const edited = await this.edit(target.key, postId, text);
      // Its preview of the answer must not stay beside the answer.
      if (!edited && target.kind === "working")
        await client.deletePost(postId).catch(ignoreRefusal);
      this.uneditable.delete(target.key);
    }
    await store.write(() =>
      outbox.end(key, { state: "delivered", postId: postId ?? "", problem: null }),
    );
  }

  private async showPreview(lane: string): Promise<boolean> {
    const { outbox } = this.context;
    const previews = this.previews.get(lane);
    const [next] = previews ?? [];
    if (!previews || !next) {
      this.previews.delete(lane);
      return false;
    }
    const [key, text] = next;
    const postId = outbox.items.find({ key })?.postId;
    const isConcluded = outbox.items.find({ key: concludingKey(key) }) !== undefined;
    if (postId && !isConcluded && !(await this.edit(key, postId, text))) this.uneditable.add(key);
    if (previews.get(key) === text || this.uneditable.has(key)) previews.delete(key);
    return true;
  }

  /** Resolves to false if the server refuses. */
  private async edit(key: string, postId: string, text: string): Promise<boolean> {
    const { client, account, problems } = this.context;
    const [message = ""] = renderPosts(text, account.limits.postChars);
    try {
      await client.editPost(postId, { message, props: account.props(key, 0) });
      return true;
    } catch (error) {
      if (!isRefusal(error)) throw error;
      problems.report(`A post could not be updated: ${error.message}.`);
      return false;
    }
  }
}
