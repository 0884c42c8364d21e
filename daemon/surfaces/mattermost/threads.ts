import type { Store } from "../../store/store";
import { Table } from "../../store/table";

/** A Mattermost thread. */
export interface Place {
  channelId: string;
  rootId: string;
}

export interface JoinedThread extends Place {
  /** The conversation that its replies go to. */
  thread: string;
  /** Posts older than this were not meant for the bot. Server time, like those below. */
  joinedAt: number;
  /** The agent has been shown the posts up to here. */
  quotedUntil: number;
  /** Its root was typed in the main box of a direct message, where such posts share a conversation. */
  inMainBox: boolean;
}

/** SQL for the rows of any thread that shares a conversation with one root, which is given twice. */
export const IN_SAME_CONVERSATION = `(root_id = ? OR root_id IN (
  SELECT other.root_id FROM mattermost_threads AS own JOIN mattermost_threads AS other USING (thread)
  WHERE own.root_id = ?))`;

/** The Mattermost threads in which a reply needs no mention. */
export class JoinedThreads {
  private readonly table: Table<JoinedThread>;

  constructor(private readonly store: Store) {
    this.table = new Table(store, "mattermost_threads", ["inMainBox"]);
  }

  find(rootId: string): JoinedThread | undefined {
    return this.table.find({ rootId });
  }

  inChannel(channelId: string): JoinedThread[] {
    return this.table.all({ channelId });
  }

  latestOf(thread: string): JoinedThread | undefined {
    return this.table.all({ thread }).at(-1);
  }

  conversationOf(rootId: string): string {
    return this.find(rootId)?.thread ?? ownConversation(rootId);
  }

  shareConversation(one: string, other: string): boolean {
    return this.conversationOf(one) === this.conversationOf(other);
  }

  /** The thread of this one's conversation in which its latest collaboration is told of. */
  ofLatestRun(rootId: string): JoinedThread | undefined {
    const sql = `SELECT root_id FROM mattermost_runs WHERE ${IN_SAME_CONVERSATION} ORDER BY rowid DESC`;
    const run = this.store.get(sql, [rootId, rootId]);
    return run && this.find(String(run.root_id));
  }

  /** Only inside `store.write`, like the next. Joining again changes nothing. */
  join({ channelId, rootId }: Place, joinedAt: number, thread = this.conversationOf(rootId)) {
    const known = this.find(rootId);
    if (known) return known;
    const joined: JoinedThread = {
      channelId,
      rootId,
      thread,
      joinedAt,
      quotedUntil: 0,
      inMainBox: false,
    };
    this.table.insert(joined);
    return joined;
  }

  /** Joins it to the conversation of the post before it in that box. */
  joinMainBox(place: Place, joinedAt: number): void {
    const { channelId, rootId } = place;
    if (this.find(rootId)) return;
    const latest = "WHERE channel_id = ? AND in_main_box = 'true' ORDER BY rowid DESC LIMIT 1";
    this.join(place, joinedAt, this.table.select(latest, [channelId])[0]?.thread);
    this.table.update({ rootId }, { inMainBox: true });
  }

  /** From this post on, its main box has another conversation. */
  startAnother({ channelId, rootId }: Place): void {
    this.store.run(
      `UPDATE mattermost_threads SET thread = ? WHERE channel_id = ? AND in_main_box = 'true'
       AND rowid >= (SELECT rowid FROM mattermost_threads WHERE root_id = ?)`,
      [ownConversation(rootId), channelId, rootId],
    );
  }

  markQuoted(rootId: string, quotedUntil: number): void {
    this.table.update({ rootId }, { quotedUntil });
  }
}

export function ownConversation(rootId: string): string {
  return `mattermost-${rootId}`;
}
