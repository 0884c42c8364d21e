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
  /** Posts older than this were not meant for the bot. Server time, like the next. */
  joinedAt: number;
  /** The agent has been shown the posts up to here. */
  quotedUntil: number;
}

/** The Mattermost threads in which a reply needs no mention. */
export class JoinedThreads {
  private readonly table: Table<JoinedThread>;

  constructor(store: Store) {
    this.table = new Table(store, "mattermost_threads");
  }

  find(rootId: string): JoinedThread | undefined {
    return this.table.find({ rootId });
  }

  inChannel(channelId: string): JoinedThread[] {
    return this.table.all({ channelId });
  }

  conversationOf(rootId: string): string {
    return this.find(rootId)?.thread ?? `mattermost-${rootId}`;
  }

  /** Only inside `store.write`, like the next. Joining again changes nothing. */
  join({ channelId, rootId }: Place, joinedAt: number, thread = this.conversationOf(rootId)) {
    const known = this.find(rootId);
    if (known) return known;
    const joined: JoinedThread = { channelId, rootId, thread, joinedAt, quotedUntil: 0 };
    this.table.insert(joined);
    return joined;
  }

  markQuoted(rootId: string, quotedUntil: number): void {
    this.table.update({ rootId }, { quotedUntil });
  }
}
