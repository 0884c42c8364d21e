import type { MessageConnection } from "vscode-jsonrpc/node";
import {
  type EventFilter,
  eventMethods,
  eventNotification,
  type Subscribed,
} from "../../protocol/daemon-api";
import { BridgeError } from "../../protocol/errors";
import type { BridgeEvent } from "../../protocol/events";
import { serve } from "../../client/rpc";
import type { EventLog } from "../../store/event-log";
import { MAX_UNREAD_BYTES } from "./rpc-session";

const MAX_SUBSCRIPTIONS = 256;

export function serveEvents(connection: MessageConnection, log: EventLog): void {
  const active = new Map<number, () => void>();
  const unsubscribe = (subscription: number) => {
    active.get(subscription)?.();
    active.delete(subscription);
  };
  connection.onDispose(() => [...active.keys()].forEach(unsubscribe));

  serve(connection, eventMethods, {
    subscribe: ({ subscription, ...filter }) => {
      unsubscribe(subscription);
      if (active.size >= MAX_SUBSCRIPTIONS) {
        const message = `A connection can have ${MAX_SUBSCRIPTIONS} subscriptions. End one first.`;
        throw new BridgeError("too_large", message);
      }
      const { stop, ...subscribed } = followEvents(log, filter, (event) => {
        void connection.sendNotification(eventNotification, { subscription, event });
      });
      active.set(subscription, stop);
      return subscribed;
    },
    unsubscribe: ({ subscription }) => {
      unsubscribe(subscription);
      return {};
    },
  });
}

/** Replays and starts listening in one synchronous step, so no event can fall in between. */
function followEvents(
  log: EventLog,
  { after = log.latestId, topic, subject }: EventFilter,
  send: (event: BridgeEvent) => void,
): Subscribed & { stop: () => void } {
  const matches = (event: BridgeEvent) =>
    event.topic === (topic ?? event.topic) && event.subject === (subject ?? event.subject);

  const backlog = log.canReplay(after) ? log.replay(after).filter(matches) : undefined;
  // A backlog that would get the client dropped as a slow reader counts as too old.
  const fits = backlog && Buffer.byteLength(JSON.stringify(backlog)) < MAX_UNREAD_BYTES / 2;
  if (fits) backlog.forEach((event) => send(event));

  const stop = log.listen((event) => {
    if (matches(event)) send(event);
  });
  return { latestId: log.latestId, missed: !fits, stop };
}
