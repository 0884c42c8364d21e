import WebSocket from "ws";
import * as z from "zod";
import type { Clock } from "../../../host/clock";
import type { Credentials } from "./http";
import { routeTo } from "./route";
import { type ServerEvent, serverEventSchema } from "./wire";

const frameSchema = z.object({
  event: z.string().optional(),
  seq: z.int().optional(),
  seq_reply: z.int().optional(),
  status: z.string().optional(),
});

/** Where a stream of events stands, so that the next socket can go on from there. */
export interface Position {
  connectionId: string;
  nextSeq: number;
}

export interface SocketOptions {
  credentials: Credentials;
  clock: Clock;
  heartbeatMs: number;
  resume: Position | undefined;
  /** A `hello` means that the stream is a new one, and that events may have been lost. */
  onEvent(event: ServerEvent): void;
  /** The server has answered the first heartbeat. */
  onAlive(): void;
}

/** One WebSocket, from its opening to the reason why it ended. */
export class EventSocket {
  readonly ended: Promise<string>;
  position: Position | undefined;
  private readonly socket: WebSocket;
  private reason: string | undefined;
  private pings = 0;
  private heardSinceBeat = false;
  private cancelBeat: () => void;

  constructor(private readonly options: SocketOptions) {
    const { credentials, resume, clock, heartbeatMs } = options;
    const query = resume
      ? `?connection_id=${encodeURIComponent(resume.connectionId)}&sequence_number=${resume.nextSeq}`
      : "";
    this.position = resume && { ...resume };
    // The token must be in the header: after an authentication challenge nothing is resumed.
    this.socket = new WebSocket(`${credentials.url}/api/v4/websocket${query}`, {
      ...routeTo(credentials.url),
      headers: { authorization: `Bearer ${credentials.token}` },
    });
    this.cancelBeat = clock.after(heartbeatMs, () => this.beat());
    this.socket.on("open", () => this.ping());
    this.socket.on("message", (data: Buffer) => this.receive(data.toString()));
    this.socket.on("error", (error) => (this.reason ??= error.message));
    this.ended = new Promise((resolve) => {
      this.socket.on("close", () => {
        this.cancelBeat();
        resolve(this.reason ?? "the server closed the connection");
      });
    });
  }

  end(reason: string): void {
    this.reason ??= reason;
    this.socket.terminate();
  }

  /** Ping frames go on after a token is revoked, so only the `ping` action shows that all is well. */
  private ping(): void {
    this.pings += 1;
    this.socket.send(JSON.stringify({ seq: this.pings, action: "ping" }));
  }

  private beat(): void {
    if (!this.heardSinceBeat) {
      this.end("the server stopped answering heartbeats");
      return;
    }
    this.heardSinceBeat = false;
    this.ping();
    this.cancelBeat = this.options.clock.after(this.options.heartbeatMs, () => this.beat());
  }

  private receive(text: string): void {
    if (this.reason !== undefined) return;
    try {
      const json: unknown = JSON.parse(text);
      const { event, seq, seq_reply: reply, status } = frameSchema.parse(json);
      if (event !== undefined) this.receiveEvent(seq, serverEventSchema.safeParse(json).data);
      else if (status === "OK") this.receivePong(reply);
      else this.end("the server no longer accepts the token");
    } catch {
      this.position = undefined;
      this.end("the server sent something unreadable");
    }
  }

  private receivePong(reply: number | undefined): void {
    this.heardSinceBeat = true;
    if (reply === 1) this.options.onAlive();
  }

  private receiveEvent(seq: number | undefined, event: ServerEvent | undefined): void {
    if (event?.event === "hello") {
      this.position = { connectionId: event.data.connection_id, nextSeq: seq ?? 0 };
    }
    if (!this.position || seq !== this.position.nextSeq) {
      this.position = undefined;
      this.end("events were missed");
      return;
    }
    this.position.nextSeq += 1;
    if (event) this.options.onEvent(event);
  }
}
