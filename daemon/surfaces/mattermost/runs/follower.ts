import type { Summary } from "../../../protocol/collaboration";
import type { BridgeEvent } from "../../../protocol/events";
import { Table } from "../../../store/table";
import type { Context } from "../context";
import { Lanes } from "../lanes";
import type { Sender } from "../outbound/sender";
import { EditThrottle } from "../outbound/throttle";
import { IN_SAME_CONVERSATION, type Place } from "../threads";
import { newsOf, standingOf } from "./news";
import { standingText } from "./wording";

export interface FollowedRun extends Place {
  collaboration: string;
  requestKey: string;
  /** The status and cause that the thread was last told of. */
  announced: string;
  announcements: number;
  finished: boolean;
}

interface Preview {
  throttle: EditThrottle;
  activity?: string;
  text?: string;
}

/**
 * Keeps a thread abreast of a collaboration: one post that is edited, and a new one only when the
 * run ends or needs the user. It compares stored states, so a missed event loses nothing.
 */
export class Follower {
  private readonly runs: Table<FollowedRun>;
  private readonly lanes: Lanes;
  private readonly previews = new Map<string, Preview>();

  constructor(
    private readonly context: Context,
    private readonly sender: Sender,
  ) {
    this.runs = new Table(context.store, "mattermost_runs", ["finished"]);
    this.lanes = new Lanes(context, (id) => this.update(id).then(() => false));
    context.events.listen((event) => this.onEvent(event));
  }

  /** Only inside `store.write`, like the next. */
  follow(run: Summary, { channelId, rootId }: Place, requestKey: string, announced = ""): void {
    if (this.placeOf(run.id)) return;
    this.takeOver(run.id, { channelId, rootId }, requestKey, announced);
    this.showStanding(run, { channelId, rootId });
  }

  /** For a thread that already tells of the standing `announced`. */
  takeOver(collaboration: string, place: Place, requestKey: string, announced: string): void {
    if (this.placeOf(collaboration)) return;
    const { channelId, rootId } = place;
    const progress = { announced, announcements: 0, finished: isOver(announced) };
    this.runs.insert({ channelId, rootId, ...progress, collaboration, requestKey });
    this.context.store.afterCommit(() => this.lanes.wake(collaboration));
  }

  /** The latest run that completed in this thread's conversation. */
  completedIn(rootId: string | undefined): string | undefined {
    return this.allCompletedIn(rootId).at(-1);
  }

  allCompletedIn(rootId: string | undefined): string[] {
    return this.runsIn(rootId)
      .filter(({ announced }) => announced.startsWith("completed:"))
      .map(({ collaboration }) => collaboration);
  }

  latestIn(rootId: string | undefined): string | undefined {
    return this.runsIn(rootId).at(-1)?.collaboration;
  }

  followedIn(rootId: string | undefined): FollowedRun | undefined {
    return this.runsIn(rootId).find(({ finished }) => !finished);
  }

  placeOf(collaboration: string): Place | undefined {
    const followed = this.runs.find({ collaboration });
    return followed && { channelId: followed.channelId, rootId: followed.rootId };
  }

  wakeAll(): void {
    for (const run of this.runs.all({ finished: false })) this.lanes.wake(run.collaboration);
  }

  close(): void {
    this.lanes.close();
    for (const { throttle } of this.previews.values()) throttle.cancel();
  }

  private runsIn(rootId: string | undefined): FollowedRun[] {
    if (rootId === undefined) return [];
    return this.runs.select(`WHERE ${IN_SAME_CONVERSATION} ORDER BY rowid`, [rootId, rootId]);
  }

  private onEvent({ topic, subject, payload }: BridgeEvent): void {
    if (topic !== "collaboration" || this.lanes.signal.aborted) return;
    if (["stream", "tree_changed", "output"].includes(payload.type)) return;
    const followed = this.runs.find({ collaboration: subject, finished: false });
    if (!followed) return;
    if (payload.type === "activity") this.previewOf(followed).activity = payload.text;
    this.lanes.wake(subject);
  }

  private async update(id: string): Promise<void> {
    const { store, outbox, collaborations } = this.context;
    const followed = this.runs.find({ collaboration: id, finished: false });
    if (!followed) return;
    const run = await collaborations.summary({ id });
    const announced = standingOf(run);
    const finished = isOver(announced);
    const preview = this.previewOf(followed);

    if (announced !== followed.announced || run.status === "waiting") {
      const announcements = followed.announcements + Number(announced !== followed.announced);
      // A routine tells of a usage limit itself, and only once.
      const isTold =
        run.resumeAt !== null && this.context.reporters.some((reportsOn) => reportsOn(id));
      const key = `collaboration:${id}:${announcements}`;
      const messages = isTold ? [] : await newsOf(this.context, run, key);
      const to = { channelId: followed.channelId, rootId: followed.rootId };
      await store.write(() => {
        for (const message of messages) outbox.queue({ ...message, to });
        if (run.status === "running") this.showStanding(run, to);
        if (finished) outbox.conclude(standingKey(id), standingText(run));
        this.runs.update({ collaboration: id }, { announced, announcements, finished });
      });
    }
    if (finished) {
      preview.throttle.cancel();
      this.previews.delete(id);
    } else if (preview.text !== standingText(run, preview.activity)) {
      preview.text = standingText(run, preview.activity);
      preview.throttle.soon();
    }
  }

  private showStanding(run: Summary, to: Place): void {
    const message = { key: standingKey(run.id), to, text: standingText(run) };
    this.context.outbox.queue(message, { kind: "working" });
  }

  private previewOf({ collaboration, rootId }: FollowedRun): Preview {
    const known = this.previews.get(collaboration);
    if (known) return known;
    const show = () => this.sender.preview(rootId, standingKey(collaboration), preview.text ?? "");
    const preview: Preview = { throttle: new EditThrottle(this.context.clock, show) };
    this.previews.set(collaboration, preview);
    return preview;
  }
}

function isOver(announced: string): boolean {
  return /^(completed|cancelled):/.test(announced);
}

function standingKey(collaboration: string): string {
  return `standing:${collaboration}`;
}
