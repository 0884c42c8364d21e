import type { BridgeEvent, NewEvent } from "../protocol/events";
import type { Store } from "./store";
import { Table } from "./table";

const RETAINED_EVENTS = 5000;

export type StoredEvent = BridgeEvent & { id: number };

/** Stores the most recent events, so that a client can catch up from the last one it saw. */
export class EventLog {
  private readonly table: Table<BridgeEvent>;
  private readonly listeners = new Set<(event: BridgeEvent) => void>();
  private publishedId: number;

  constructor(
    private readonly store: Store,
    private readonly now: () => number = Date.now,
    private readonly retained = RETAINED_EVENTS,
  ) {
    this.table = new Table(store, "events", ["payload"]);
    this.publishedId = Number(store.get("SELECT max(id) AS id FROM events")?.id ?? 0);
  }

  /** The newest event that is on disk and has gone to the listeners; 0 if there is none. */
  get latestId(): number {
    return this.publishedId;
  }

  /** Only inside `store.write`: stored with that transaction, and pushed once it is on disk. */
  append(event: NewEvent): void {
    const stamped = { ...event, id: null, at: this.now() };
    this.table.insert(stamped);
    const id = Number(this.store.get("SELECT last_insert_rowid() AS id")?.id);
    this.store.run("DELETE FROM events WHERE id <= ?", [id - this.retained]);
    this.store.afterCommit(() => {
      this.publishedId = id;
      this.publish({ ...stamped, id });
    });
  }

  /** Pushed to whoever listens now, and never stored. */
  broadcast(event: NewEvent): void {
    this.publish({ ...event, id: null, at: this.now() });
  }

  /** Returns a function that stops listening. */
  listen(listener: (event: BridgeEvent) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** False if events after this id have been dropped, or if it is not from this database. */
  canReplay(after: number): boolean {
    if (after >= this.publishedId) return after === this.publishedId;
    return this.store.get("SELECT 1 FROM events WHERE id = ?", [after + 1]) !== undefined;
  }

  /** Stops at `latestId`: what comes after that is still to reach the listeners. */
  replay(after: number, limit = this.retained): StoredEvent[] {
    const clauses = "WHERE id > ? AND id <= ? ORDER BY id LIMIT ?";
    return this.table.select(clauses, [after, this.publishedId, limit]) as StoredEvent[];
  }

  private publish(event: BridgeEvent): void {
    for (const listener of this.listeners) listener(event);
  }
}

/** How an area tells clients what happened. */
export type EventSink = Pick<EventLog, "append" | "broadcast">;
