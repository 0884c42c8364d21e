import type { WebSocket } from "ws";
import { type Channel, newId, type User } from "./model";

const DEAD_QUEUE = 128;
const SEND_QUEUE = 256;
const AUTHENTICATION_MS = 5000;
const MAX_CLIENT_MESSAGE_BYTES = 8192;

interface Stream {
  id: string;
  user: User;
  socket: WebSocket | undefined;
  nextSeq: number;
  /** The last events that were sent, for replay. */
  sent: { seq: number; text: string }[];
  /** Events that came while it was away. */
  queued: object[];
  /** The network swallows everything, and neither end is told. */
  silent: boolean;
}

/** The WebSocket side: numbered events, resuming, and the ways in which both go wrong. */
export class Hub {
  readonly counts = { hellos: 0, resumes: 0 };
  private readonly streams = new Map<string, Stream>();

  /** A bad token still gets a socket, but no hello. */
  accept(socket: WebSocket, user: User | undefined, query: URLSearchParams): void {
    socket.on("error", () => socket.terminate());
    if (!user) {
      setTimeout(() => socket.terminate(), AUTHENTICATION_MS).unref();
      return;
    }
    const id = query.get("connection_id");
    if (id && !(/^[a-z0-9]{26}$/.test(id) && /^\d+$/.test(query.get("sequence_number") ?? ""))) {
      return socket.terminate();
    }
    const stream =
      this.resume(socket, user, id, Number(query.get("sequence_number"))) ??
      this.open(socket, user);
    socket.on("message", (data) => this.answer(stream, socket, String(data)));
    socket.on("close", () => stream.socket === socket && (stream.socket = undefined));
  }

  publish(channel: Channel, event: string, data: object): void {
    const broadcast = { omit_users: null, user_id: "", channel_id: channel.id, team_id: "" };
    for (const stream of this.streams.values()) {
      if (!channel.members.includes(stream.user.id) || stream.user.revoked) continue;
      if (stream.socket) this.send(stream, { event, data, broadcast });
      else if (stream.queued.push({ event, data, broadcast }) > SEND_QUEUE) {
        this.streams.delete(stream.id);
      }
    }
  }

  /** Cuts every socket. After a restart of the server, none can be resumed. */
  drop({ restart = false } = {}): void {
    for (const stream of this.streams.values()) {
      stream.socket?.terminate();
      stream.socket = undefined;
    }
    if (restart) this.streams.clear();
  }

  /** The open sockets stay open, and carry nothing more. */
  silence(): void {
    for (const stream of this.streams.values()) stream.silent = stream.socket !== undefined;
  }

  private open(socket: WebSocket, user: User): Stream {
    const stream = { id: newId(), user, socket, nextSeq: 0, sent: [], queued: [], silent: false };
    this.streams.set(stream.id, stream);
    this.counts.hellos += 1;
    this.send(stream, { event: "hello", data: { connection_id: stream.id, server_version: "11" } });
    return stream;
  }

  private resume(socket: WebSocket, user: User, id: string | null, wanted: number) {
    const stream = this.streams.get(id ?? "");
    if (!stream || stream.user !== user || stream.socket) return undefined;
    if (wanted !== stream.nextSeq && !stream.sent.some(({ seq }) => seq === wanted))
      return undefined;
    Object.assign(stream, { socket, silent: false });
    this.counts.resumes += 1;
    for (const { seq, text } of stream.sent) if (seq >= wanted) socket.send(text);
    for (const event of stream.queued.splice(0)) this.send(stream, event);
    return stream;
  }

  private send(stream: Stream, event: object): void {
    const seq = stream.nextSeq++;
    const text = JSON.stringify({ ...event, seq });
    stream.sent = [...stream.sent.slice(1 - DEAD_QUEUE), { seq, text }];
    if (!stream.silent) stream.socket?.send(text);
  }

  private answer(stream: Stream, socket: WebSocket, text: string): void {
    if (Buffer.byteLength(text) > MAX_CLIENT_MESSAGE_BYTES) return socket.terminate();
    if (stream.silent) return;
    const { seq, action } = JSON.parse(text);
    const fail = (name: string) => {
      const error = { id: `api.web_socket_router.${name}.app_error` };
      socket.send(JSON.stringify({ status: "FAIL", seq_reply: seq, error }));
    };
    if (!(seq > 0)) return fail("bad_seq");
    if (stream.user.revoked) return fail("not_authenticated");
    if (action !== "ping") return fail("bad_action");
    socket.send(JSON.stringify({ status: "OK", seq_reply: seq, data: { text: "pong" } }));
  }
}
