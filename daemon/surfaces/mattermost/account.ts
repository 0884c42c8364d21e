import { randomBytes } from "node:crypto";
import { hostname } from "node:os";
import * as z from "zod";
import { sha256 } from "../../host/sha256";
import type { Store } from "../../store/store";
import { Table } from "../../store/table";
import type { Client } from "./server/client";
import type { Limits, Post, User } from "./server/wire";

export interface AccountRecord {
  botId: string;
  /** Tells this state folder's posts from those of another daemon with the same token. */
  daemonId: string;
  /** Posts up to here are history, and never run. Null until the first connection. */
  beganAt: number | null;
  /** The cursor: every post up to here has been looked at. Both are server time. */
  seenUntil: number;
}

const markerSchema = z.object({
  daemon: z.string(),
  host: z.string(),
  servingSince: z.number(),
  key: z.string(),
  part: z.int(),
});
export type Marker = z.infer<typeof markerSchema>;

/** The bot that this daemon is signed in as, and the marker that it puts on each post. */
export class Account {
  readonly host = hostname();
  /** Of two daemons, the one that began later serves. Server time. */
  servingSince = 0;
  private readonly records: Table<AccountRecord>;
  private session: { bot: User; limits: Limits; daemonId: string } | undefined;

  constructor(
    private readonly store: Store,
    private readonly client: Client,
  ) {
    this.records = new Table(store, "mattermost_accounts");
  }

  async signIn(): Promise<void> {
    const [bot, limits] = [await this.client.me(), await this.client.limits()];
    const known = this.records.find({ botId: bot.id });
    const daemonId = known?.daemonId ?? randomBytes(8).toString("hex");
    if (!known) {
      const record = { botId: bot.id, daemonId, beganAt: null, seenUntil: 0 };
      await this.store.write(() => this.records.insert(record));
    }
    this.session = { bot, limits, daemonId };
    // The fraction settles a tie.
    this.servingSince ||= this.client.serverNow() + Math.random();
  }

  get isKnown(): boolean {
    return this.session !== undefined;
  }

  get bot(): User {
    return this.signedIn().bot;
  }

  get limits(): Limits {
    return this.signedIn().limits;
  }

  cursor(): Pick<AccountRecord, "beganAt" | "seenUntil"> {
    return this.records.find({ botId: this.bot.id }) ?? { beganAt: null, seenUntil: 0 };
  }

  /** Only inside `store.write`. */
  moveCursor(changes: Partial<Pick<AccountRecord, "beganAt" | "seenUntil">>): void {
    this.records.update({ botId: this.bot.id }, changes);
  }

  /** For every create and every edit, since an edit replaces them all. */
  props(key: string, part: number): Record<string, unknown> {
    const { host, servingSince } = this;
    const marker: Marker = { daemon: this.signedIn().daemonId, host, servingSince, key, part };
    // The first keeps the server from fetching any link or image.
    return { unsafe_links: "true", agent_bridge: marker };
  }

  /** The server answers a repeat of this id, within 30 s, with the first post. */
  pendingId(key: string, part: number): string {
    const identity = JSON.stringify([this.signedIn().daemonId, key, part]);
    return sha256(identity).slice(0, 40);
  }

  /** Anyone can set props, so a marker counts only on the bot's own posts. */
  markerOf(post: Post): Marker | undefined {
    if (post.user_id !== this.bot.id) return undefined;
    return markerSchema.safeParse(post.props?.agent_bridge).data;
  }

  isOwn(marker: Marker): boolean {
    return marker.daemon === this.signedIn().daemonId;
  }

  private signedIn() {
    if (!this.session) throw new Error("Mattermost has not accepted the token yet.");
    return this.session;
  }
}
