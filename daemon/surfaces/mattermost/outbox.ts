import type { Clock } from "../../host/clock";
import type { Store } from "../../store/store";
import { Table } from "../../store/table";
import { JoinedThreads, type Place } from "./threads";

const KEY_LIFETIME_MS = 90 * 24 * 3_600_000;

/** A file on disk must stay there until the outcome is known. */
export type OutgoingFile = { name: string } & ({ path: string } | { content: string });

export interface OutgoingMessage {
  /** A message whose key was queued in the last 90 days is ignored. */
  key: string;
  /** A channel's name or id, `@user` for a direct message, or a thread to reply in. */
  to: string | Place;
  /** Markdown of any length. It is split, and can neither mention anyone nor load a URL. */
  text: string;
  files?: OutgoingFile[];
  /** The conversation that replies to this post continue. */
  thread?: string;
}

export type Outcome =
  /** `problem` names the files that did not go with it. */
  | { state: "delivered"; postId: string; problem: string | null }
  | { state: "failed"; problem: string };

/** Called inside the transaction that stores the outcome. */
export type OutcomeObserver = (key: string, outcome: Outcome) => void;

/** What a post asks the user, while it still waits for the answer. */
export interface Prompt {
  /** Null for the question whether old posts should run. */
  inquiry: string | null;
  choices: string[];
}

export interface Part {
  message: string;
  fileIds: string[];
  sent: boolean;
  /** Server time, from before the first attempt to post it. */
  preparedAt?: number;
}

export interface OutboxItem {
  key: string;
  /** Items of one lane leave in order. */
  lane: string;
  state: "pending" | "delivered" | "failed" | "dropped";
  /** A working post notifies nobody, and is edited as the work goes on. */
  kind: "message" | "working" | "edit";
  destination: string | Place;
  thread: string | null;
  asks: Prompt | null;
  /** The key of the post that an edit changes. */
  edits: string | null;
  queuedAt: number;
  postId: string | null;
  /** Server time. */
  postedAt: number | null;
  problem: string | null;
  endedAt: number | null;
  /** Stored before the first attempt to post, so any item that has them may be on the server. */
  parts: Part[] | null;
  files: OutgoingFile[];
  text: string;
}

/** Everything that the bridge says in Mattermost. Methods that change it need `store.write`. */
export class Outbox {
  readonly items: Table<OutboxItem>;
  private readonly threads: JoinedThreads;
  private readonly observers: OutcomeObserver[] = [];
  private readonly postObservers: ((key: string, place: Place) => void)[] = [];
  private wake: ((lane: string) => void) | undefined;

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly isConfigured: () => boolean,
  ) {
    this.items = new Table(store, "mattermost_outbox", ["destination", "asks", "parts", "files"]);
    this.threads = new JoinedThreads(store);
  }

  /** Delivers it once, through outages and restarts, or fails it with the reason. */
  queue(
    message: OutgoingMessage,
    extras: Partial<Pick<OutboxItem, "kind" | "asks" | "edits">> = {},
  ) {
    const { key, to, text, files = [], thread = null } = message;
    if (this.items.find({ key })) return;
    const lane = typeof to === "string" ? to : to.rootId;
    const content = { key, lane, destination: to, text, files, thread, queuedAt: this.clock.now() };
    const progress = { postId: null, postedAt: null, problem: null, endedAt: null, parts: null };
    const plain = { kind: "message", asks: null, edits: null } as const;
    this.items.insert({ ...content, ...progress, ...plain, ...extras, state: "pending" });
    if (this.isConfigured()) this.store.afterCommit(() => this.wake?.(lane));
    else this.end(key, { state: "failed", problem: "Mattermost is not configured." });
  }

  /** Add observers before the daemon's areas recover. */
  observe(observer: OutcomeObserver): void {
    this.observers.push(observer);
  }

  /** Called inside the transaction that learns of a message's first post. */
  observePosts(observer: (key: string, place: Place) => void): void {
    this.postObservers.push(observer);
  }

  /** Undefined while it waits. */
  outcome(key: string): Outcome | undefined {
    const { state, postId = null, problem = null } = this.items.find({ key }) ?? {};
    if (state === "delivered" && postId !== null) return { state, postId, problem };
    return state === "failed" ? { state, problem: problem ?? "" } : undefined;
  }

  /** Gives a working post or a prompt its last text. One that has not left yet never does. */
  conclude(key: string, text: string): void {
    const item = this.items.find({ key });
    if (!item || item.state === "failed" || item.state === "dropped") return;
    if (item.state === "pending" && !item.parts) {
      this.items.update({ key }, { ...this.emptied(), state: "dropped", asks: null });
      return;
    }
    this.items.update({ key }, { asks: null });
    this.queue(
      { key: concludingKey(key), to: item.destination, text },
      { kind: "edit", edits: key },
    );
  }

  /** Notes the first post of a message, from the server's answer or its event: whichever is first. */
  markPosted(key: string, postId: string, postedAt: number, place: Place): void {
    const item = this.items.find({ key });
    if (!item || item.postId !== null) return;
    this.items.update({ key }, { postId, postedAt });
    if (item.thread !== null) this.threads.join(place, postedAt, item.thread);
    for (const observer of this.postObservers) observer(key, place);
  }

  end(key: string, outcome: Outcome): void {
    this.items.update({ key }, { ...this.emptied(), ...outcome });
    this.store.run("DELETE FROM mattermost_outbox WHERE ended_at < ? AND asks IS NULL", [
      this.clock.now() - KEY_LIFETIME_MS,
    ]);
    for (const observer of this.observers) observer(key, outcome);
  }

  onQueued(wake: (lane: string) => void): void {
    this.wake = wake;
  }

  next(lane: string): OutboxItem | undefined {
    return this.items.select("WHERE state = 'pending' AND lane = ? ORDER BY rowid LIMIT 1", [
      lane,
    ])[0];
  }

  /** How many items wait in each lane. */
  backlog(): Map<string, number> {
    const sql =
      "SELECT lane, count(*) AS n FROM mattermost_outbox WHERE state = 'pending' GROUP BY lane";
    return new Map(this.store.all(sql).map(({ lane, n }) => [String(lane), Number(n)]));
  }

  /** The prompts that people can see, and that still wait for an answer. */
  openPrompts(): OutboxItem[] {
    return this.items.select("WHERE asks IS NOT NULL AND post_id IS NOT NULL");
  }

  /** Those in any thread of this one's conversation. */
  openPromptsIn(rootId: string): OutboxItem[] {
    return this.openPrompts().filter(({ lane }) => this.threads.shareConversation(lane, rootId));
  }

  private emptied(): Partial<OutboxItem> {
    return { text: "", files: [], parts: null, endedAt: this.clock.now() };
  }
}

export function concludingKey(key: string): string {
  return `${key}:concluded`;
}
