import type { Store } from "../../../store/store";
import { Table } from "../../../store/table";
import type { ChannelNames } from "../server/wire";
import { IN_SAME_CONVERSATION, type Place } from "../threads";

export interface Content {
  userId: string;
  /** Without the mention that it began with. */
  text: string;
  fileIds: string[];
  channel: ChannelNames;
  /** A direct message, a mention or a command: it is for the bot in any thread. */
  addressed: boolean;
  /** old: it waits to be confirmed. cleared: its age no longer matters. */
  age?: "old" | "cleared";
  /** It was deleted before it was acted on. */
  isWithdrawn?: boolean;
  /** It is no post, but what has since become of an earlier one. */
  corrects?: { postId: string; isDeleted: boolean; wasTaken?: boolean };
}

export interface InboxItem extends Place {
  id: string;
  /** Server time. */
  createdAt: number;
  /** started: something that must not happen twice may have happened. held: see OldPosts. */
  state: "new" | "started" | "held" | "done";
  /** Dropped when done: only the id is needed, to know the post again. */
  content: Content | null;
}

export type OpenItem = InboxItem & { content: Content };

export function isInMainBox({ id, rootId, content }: OpenItem): boolean {
  return id === rootId && content.channel.type === "D";
}

/** The posts that are meant for the bot. Methods that change it need `store.write`. */
export class Inbox {
  private readonly table: Table<InboxItem>;

  constructor(private readonly store: Store) {
    this.table = new Table(store, "mattermost_inbox", ["content"]);
  }

  find(id: string): InboxItem | undefined {
    return this.table.find({ id });
  }

  add(item: InboxItem): void {
    this.table.insert(item);
  }

  next(rootId: string): OpenItem | undefined {
    const first = "WHERE state IN ('new', 'started') AND root_id = ? ORDER BY rowid LIMIT 1";
    return (this.table.select(first, [rootId]) as OpenItem[])[0];
  }

  /** Posts in one main box are roots of several threads, and yet are taken in order. */
  nextInMainBox(channelId: string): OpenItem | undefined {
    const first = `WHERE state IN ('new', 'started') AND channel_id = ? AND id = root_id
      ORDER BY rowid LIMIT 1`;
    return (this.table.select(first, [channelId]) as OpenItem[])[0];
  }

  /** In that thread's whole conversation. */
  held(rootId: string): OpenItem[] {
    const held = `WHERE state = 'held' AND ${IN_SAME_CONVERSATION} ORDER BY rowid`;
    return this.table.select(held, [rootId, rootId]) as OpenItem[];
  }

  /** All that wait, and so many of the latest that are done. Only a correction's id has a colon. */
  postIds(doneLimit: number): string[] {
    const posts = "SELECT id FROM mattermost_inbox WHERE id NOT LIKE '%:%'";
    const waiting = this.store.all(`${posts} AND state IN ('new', 'held')`);
    const latest = `${posts} AND +state = 'done' ORDER BY rowid DESC LIMIT ?`;
    return [...waiting, ...this.store.all(latest, [doneLimit])].map(({ id }) => String(id));
  }

  hasOpen(rootId: string): boolean {
    const open = "WHERE state IN ('new', 'started', 'held') AND root_id = ? LIMIT 1";
    return this.table.select(open, [rootId]).length > 0;
  }

  waitingThreads(): string[] {
    const sql = "SELECT DISTINCT root_id FROM mattermost_inbox WHERE state IN ('new', 'started')";
    return this.store.all(sql).map((row) => String(row.root_id));
  }

  change(id: string, changes: Partial<Pick<InboxItem, "state" | "content">>): void {
    this.table.update({ id }, changes);
  }

  finish(id: string): void {
    this.change(id, { state: "done", content: null });
  }

  forget(id: string): void {
    this.table.delete({ id });
  }

  forgetBefore(createdAt: number): void {
    const sql = "DELETE FROM mattermost_inbox WHERE created_at < ? AND +state = 'done'";
    this.store.run(sql, [createdAt]);
  }
}
