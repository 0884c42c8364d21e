import { eventMethods } from "../../protocol/daemon-api";
import { invalidInput } from "../../protocol/errors";
import type { BridgeEvent } from "../../protocol/events";
import { type Exchange, VERSION_HEADER } from "./exchange";
import type { LocalLink } from "./local-link";
import { MAX_UNREAD_BYTES } from "./rpc-session";

const HEADERS = {
  ...VERSION_HEADER,
  "content-type": "text/event-stream",
  "cache-control": "no-store",
  connection: "close",
};

/** A subscription as server-sent events: the replay, then `ready`, then what happens live. */
export async function streamEvents(exchange: Exchange, link: LocalLink, filter: object) {
  const { response } = exchange;
  const write = (name: string, id: number | null, data: unknown) => {
    if (response.writableLength > MAX_UNREAD_BYTES) response.destroy();
    if (response.destroyed || response.writableEnded) return;
    const idLine = id === null ? "" : `id: ${id}\n`;
    response.write(`event: ${name}\n${idLine}data: ${JSON.stringify(data)}\n\n`);
  };
  const send = (event: BridgeEvent) => write(event.topic, event.id, event);

  const early: BridgeEvent[] = [];
  link.onEvent = (event) => early.push(event);
  const params = { ...filter, ...resumption(exchange) };
  const { latestId, missed } = await link.call(eventMethods.subscribe, params);
  if (response.headersSent) return;

  response.writeHead(200, HEADERS);
  const isReplayed = ({ id }: BridgeEvent) => id !== null && id <= latestId;
  if (missed) write("missed", null, { latestId });
  early.filter(isReplayed).forEach(send);
  // With an id, so that a client that has seen no event yet also resumes without a gap.
  write("ready", latestId, { latestId });
  early.filter((event) => !isReplayed(event)).forEach(send);
  link.onEvent = send;
}

/** The header beats `?after=`, because a client that reconnects repeats its first URL. */
function resumption({ request }: Exchange): { after?: number } {
  const lastId = String(request.headers["last-event-id"] ?? "");
  if (lastId === "") return {};
  if (!/^\d+$/.test(lastId)) {
    throw invalidInput("Last-Event-ID must be the number of an event.");
  }
  return { after: Number(lastId) };
}
