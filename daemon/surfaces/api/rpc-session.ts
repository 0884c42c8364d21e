import type { Duplex } from "node:stream";
import { ErrorCodes, Message, type MessageConnection } from "vscode-jsonrpc/node";
import { BridgeError, invalidInput } from "../../protocol/errors";
import { encodeFrame, FrameDecoder, MAX_REQUEST_BYTES } from "../../client/frames";
import { APPLICATION_ERROR } from "../../client/rpc";
import { createRpcLink, type RpcLink } from "../../client/rpc-link";
import { idOf, parseJson, RPC_REQUEST_HELP, rpcRefusal, rpcRequestSchema } from "./json-input";

/** A client that leaves more than this unread is dropped. It can subscribe again from an id. */
export const MAX_UNREAD_BYTES = 32 * 2 ** 20;
/** Past this, reading waits until some have been answered. */
const MAX_OPEN_REQUESTS = 256;
export const GOODBYE_MS = 1000;
export const STOPPING = new BridgeError("daemon_unavailable", "The daemon is stopping.");

/** One client's JSON-RPC connection, with limits on what it can make the daemon hold. */
export class RpcSession {
  readonly connection: MessageConnection;
  readonly closed: Promise<void>;
  private readonly link: RpcLink;
  private readonly frames = new FrameDecoder(MAX_REQUEST_BYTES);
  private readonly openRequests = new Set<unknown>();
  private stopping = false;
  private inputEnded = false;

  constructor(private readonly socket: Duplex) {
    this.link = createRpcLink((message) => this.answer(message));
    this.connection = this.link.connection;
    this.closed = new Promise((resolve) => socket.once("close", resolve));
    socket.once("close", () => this.connection.dispose());
    socket.on("data", (chunk: Buffer) => this.read(chunk));
    socket.once("end", () => {
      this.inputEnded = true;
      if (this.openRequests.size === 0) this.end();
      // Only a write tells a client that has gone from one that still waits for its answers.
      else socket.write("");
    });
  }

  /** Events and the answers that are owed still go out. */
  refuseNewRequests(): void {
    this.stopping = true;
  }

  end(): void {
    this.socket.end();
    setTimeout(() => this.socket.destroy(), GOODBYE_MS).unref();
  }

  private read(chunk: Buffer): void {
    if (this.socket.writableEnded) return;
    try {
      for (const body of this.frames.push(chunk)) this.accept(body);
    } catch (error) {
      this.write(rpcRefusal(null, ErrorCodes.InvalidRequest, error));
      this.end();
    }
  }

  private accept(body: string): void {
    let json: unknown;
    try {
      json = parseJson(body);
    } catch (error) {
      if (!(error instanceof BridgeError)) throw error;
      this.write(rpcRefusal(null, ErrorCodes.ParseError, error));
      return;
    }

    const request = rpcRequestSchema.safeParse(json).data;
    if (!request) {
      this.write(rpcRefusal(idOf(json), ErrorCodes.InvalidRequest, invalidInput(RPC_REQUEST_HELP)));
    } else if (request.id === undefined) {
      // The daemon takes no notifications, and JSON-RPC forbids an answer to one.
    } else if (this.stopping) {
      this.write(rpcRefusal(request.id, APPLICATION_ERROR, STOPPING));
    } else if (this.openRequests.has(request.id)) {
      const message = "A request with this id is still open.";
      this.write(rpcRefusal(request.id, ErrorCodes.InvalidRequest, invalidInput(message)));
    } else {
      this.openRequests.add(request.id);
      if (this.openRequests.size >= MAX_OPEN_REQUESTS) this.socket.pause();
      this.link.receive(request);
    }
  }

  private answer(message: Message): void {
    this.write(message);
    if (!Message.isResponse(message)) return;
    this.openRequests.delete(message.id);
    if (this.openRequests.size < MAX_OPEN_REQUESTS) this.socket.resume();
    if (this.inputEnded && this.openRequests.size === 0) this.end();
  }

  private write(message: object): void {
    if (this.socket.writableLength > MAX_UNREAD_BYTES) this.socket.destroy();
    if (this.socket.writable) this.socket.write(encodeFrame(message));
  }
}
