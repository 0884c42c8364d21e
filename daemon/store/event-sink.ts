import type { NewEvent } from "../protocol/events";

/** How an area tells clients what happened. */
export interface EventSink {
  /** Only inside `store.write`: stored with that transaction, and pushed once it is on disk. */
  append(event: NewEvent): void;
  /** Pushed to whoever listens now, and never stored. */
  broadcast(event: NewEvent): void;
}
