import type { BridgeEvent } from "../../../protocol/events";
import { Table } from "../../../store/table";
import type { Context } from "../context";
import type { People } from "../inbound/people";
import { Lanes } from "../lanes";
import { paragraphs } from "../text/format";
import type { Place } from "../threads";
import type { Follower } from "./follower";
import { newsOf, standingOf } from "./news";
import { noticeHeading } from "./wording";

/** A run that has moved while `mattermost.notify` was set, and has no thread yet. */
interface WatchedRun {
  collaboration: string;
  /** The message that will be its thread's root, once that is in the outbox. */
  openingKey: string | null;
  /** The standing that this message tells of. */
  announced: string;
}

/**
 * Opens a direct-message thread for a run that no thread follows, when it first has news, and
 * hands it to the follower. Only watched runs count, so earlier ones are never replayed.
 */
export class Notifier {
  private readonly watched: Table<WatchedRun>;
  private readonly lanes: Lanes;

  constructor(
    private readonly context: Context,
    private readonly people: People,
    private readonly follower: Follower,
  ) {
    this.watched = new Table(context.store, "mattermost_watched_runs");
    this.lanes = new Lanes(context, (id) => this.update(id).then(() => false));
    context.events.listen((event) => this.onEvent(event));
    context.outbox.observePosts((key, place) => this.handOver(key, place));
    context.outbox.observe((openingKey, { state }) => {
      if (state === "failed") this.watched.delete({ openingKey });
    });
    // A crash can come between a run's first event and the note of it.
    this.watch(context.runs.runningIds());
  }

  /** Also applies a changed setting. */
  wakeAll(): void {
    this.recipient();
    this.watch(this.context.runs.runningIds());
    for (const { collaboration } of this.watched.all()) this.lanes.wake(collaboration);
  }

  close(): void {
    this.lanes.close();
  }

  private get isOn(): boolean {
    return this.context.settings().notify !== undefined;
  }

  private onEvent({ topic, subject, payload }: BridgeEvent): void {
    if (topic !== "collaboration" || payload.type !== "status") return;
    this.watch([subject]);
    this.lanes.wake(subject);
  }

  private watch(ids: string[]): void {
    const { store, log } = this.context;
    const fresh = ids.filter(
      (id) => !this.watched.find({ collaboration: id }) && !this.follower.placeOf(id),
    );
    if (!this.isOn || fresh.length === 0) return;
    const written = store.write(() => {
      for (const collaboration of fresh)
        this.watched.insert({ collaboration, openingKey: null, announced: "" });
    });
    written.catch((err: unknown) => log.error({ err }, "Cannot note a run to notify of"));
  }

  private async update(id: string): Promise<void> {
    const { store, outbox, collaborations } = this.context;
    const match = { collaboration: id, openingKey: null };
    if (!this.watched.find(match)) return;
    const forget = () => store.write(() => this.watched.delete(match));
    const run = await collaborations.summary({ id });
    if (!this.isOn || run.status === "cancelled") return forget();
    const [opening] = await newsOf(this.context, run, `notice:${id}:${run.updatedAt}`);
    if (!opening) return;

    await this.people.refresh();
    // A key that the outbox knows belongs to a question that could not be delivered.
    if (this.isToldElsewhere(id) || outbox.items.find({ key: opening.key })) return forget();
    const to = this.recipient();
    if (to === undefined) return;
    const text = paragraphs(noticeHeading(run), opening.text);
    await store.write(() => {
      this.watched.update(match, { openingKey: opening.key, announced: standingOf(run) });
      outbox.queue({ ...opening, to, text, thread: `mattermost-run-${id}` });
    });
  }

  /** After a crash, the post that started a run may not have been tied to it yet. */
  private isToldElsewhere(id: string): boolean {
    const { runs, reporters } = this.context;
    const isFromPost = /^post:[a-z0-9]{26}$/.test(runs.idempotencyKeyOf(id) ?? "");
    const isFollowed = this.follower.placeOf(id) !== undefined;
    return isFromPost || isFollowed || reporters.some((reportsOn) => reportsOn(id));
  }

  /** In the transaction that learns of the post, so that no reply finds the thread unfollowed. */
  private handOver(openingKey: string, place: Place): void {
    const watched = this.watched.find({ openingKey });
    if (!watched) return;
    this.follower.takeOver(watched.collaboration, place, openingKey, watched.announced);
    this.watched.delete({ openingKey });
  }

  private recipient(): string | undefined {
    const { settings, problems } = this.context;
    const { notify } = settings();
    const user = notify === undefined ? undefined : this.people.allowedByName(notify);
    const problem = `No notice of a run is sent, because mattermost.notify names ${notify ?? ""}, who is not an allowed user. Correct it or add them to mattermost.allowed_users, then run: agent-bridge mattermost reconnect`;
    problems.setCondition("notify", notify !== undefined && !user ? problem : undefined);
    return user && `@${user.username}`;
  }
}
