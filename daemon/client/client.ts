import { request as httpRequest } from "node:http";
import type { Duplex } from "node:stream";
import type { Message, MessageConnection } from "vscode-jsonrpc/node";
import { messageOf } from "../host/errors";
import type { Paths } from "../host/paths";
import { readIfPresent, readyDaemon } from "../host/state-folder";
import {
  type EventFilter,
  eventMethods,
  eventNotification,
  type Subscribed,
} from "../protocol/daemon-api";
import { BridgeError } from "../protocol/errors";
import type { BridgeEvent } from "../protocol/events";
import type { Method, ParamsOf, ResultOf } from "../protocol/method";
import { encodeFrame, FrameDecoder, MAX_REQUEST_BYTES } from "./frames";
import { request } from "./rpc";
import { createRpcLink } from "./rpc-link";

const CONNECT_TIMEOUT_MS = 15_000;
const END_OF_STREAM = { jsonrpc: "2.0", method: "client/endOfStream" };

export interface Subscription extends Subscribed {
  dispose(): void;
}

/** Attaches to the running daemon and never starts one. Throws `daemon_unavailable` if there is none. */
export async function connectToDaemon(paths: Paths, timeoutMs?: number): Promise<DaemonClient> {
  const daemon = readyDaemon(paths);
  if (!daemon) {
    const message = "The daemon is not running. Start it with `agent-bridge start`.";
    throw new BridgeError("daemon_unavailable", message);
  }
  const token = readIfPresent(paths.tokenFile)?.trim() ?? "";
  return new DaemonClient(await openRpcSocket(daemon.socket, token, timeoutMs));
}

export class DaemonClient {
  private readonly connection: MessageConnection;
  private readonly listeners = new Map<number, (event: BridgeEvent) => void>();
  private readonly closeListeners = new Set<() => void>();
  private lastSubscription = 0;
  private closed = false;

  constructor(private readonly socket: Duplex) {
    const { connection, receive } = createRpcLink((message) => socket.write(encodeFrame(message)));
    this.connection = connection;
    connection.onNotification(eventNotification, ({ subscription, event }) =>
      this.listeners.get(subscription)?.(event),
    );

    const frames = new FrameDecoder(Infinity);
    socket.on("data", (chunk: Buffer) => {
      for (const body of frames.push(chunk)) receive(JSON.parse(body) as Message);
    });
    socket.on("error", () => socket.destroy());
    // Queued like a message, so that all that the daemon sent before it left is handled first.
    socket.on("close", () => receive(END_OF_STREAM));
    connection.onNotification(END_OF_STREAM.method, () => {
      this.close();
      for (const listener of this.closeListeners) listener();
    });
  }

  /** Throws the daemon's BridgeError, or `daemon_unavailable` if the connection is lost. */
  async call<M extends Method>(method: M, params: ParamsOf<M>): Promise<ResultOf<M>> {
    // The daemon would hang up, and so end this client's other calls as well.
    if (Buffer.byteLength(JSON.stringify(params)) > MAX_REQUEST_BYTES - 1024) {
      const message = `This request is over the limit of ${MAX_REQUEST_BYTES / 2 ** 20} MiB. Put long text in a file.`;
      throw new BridgeError("too_large", message);
    }
    try {
      return await request(this.connection, method, params);
    } catch (error) {
      if (error instanceof BridgeError || !this.closed) throw error;
      const message = "The connection to the daemon was lost. See `agent-bridge status`.";
      throw new BridgeError("daemon_unavailable", message);
    }
  }

  /** Replayed events reach the listener before this resolves. */
  async subscribe(
    filter: EventFilter,
    listener: (event: BridgeEvent) => void,
  ): Promise<Subscription> {
    const subscription = ++this.lastSubscription;
    this.listeners.set(subscription, listener);
    const dispose = () => {
      this.listeners.delete(subscription);
      // It fails only with the connection, which ends the subscription too.
      this.call(eventMethods.unsubscribe, { subscription }).catch(() => undefined);
    };
    try {
      return { ...(await this.call(eventMethods.subscribe, { ...filter, subscription })), dispose };
    } catch (error) {
      this.listeners.delete(subscription);
      throw error;
    }
  }

  /** Called once if the connection is lost, and not after `close`. */
  onClose(listener: () => void): void {
    this.closeListeners.add(listener);
  }

  close(): void {
    this.closed = true;
    this.connection.dispose();
    this.socket.destroy();
  }
}

/** Upgrades an HTTP request for /rpc to a stream of framed JSON-RPC messages. */
export function openRpcSocket(
  socketPath: string,
  token: string,
  timeoutMs = CONNECT_TIMEOUT_MS,
): Promise<Duplex> {
  return new Promise((resolve, reject) => {
    const upgrade = httpRequest({
      socketPath,
      path: "/rpc",
      agent: false,
      timeout: timeoutMs,
      headers: { authorization: `Bearer ${token}`, connection: "Upgrade", upgrade: "jsonrpc" },
    });
    upgrade.on("upgrade", (_response, socket, head) => {
      socket.setTimeout(0);
      socket.unshift(head);
      resolve(socket);
    });
    upgrade.on("response", ({ statusCode }) => {
      const advice = "Run `agent-bridge stop`, then `agent-bridge start`.";
      const code = statusCode === 401 ? "unauthorized" : "daemon_unavailable";
      reject(
        new BridgeError(code, `The daemon refused this client (${statusCode ?? 0}). ${advice}`),
      );
      upgrade.destroy();
    });
    upgrade.on("timeout", () => upgrade.destroy(new Error("no answer")));
    upgrade.on("error", (error) => {
      const message = `The daemon cannot be reached (${messageOf(error)}). Run \`agent-bridge stop\`, then \`agent-bridge start\`.`;
      reject(new BridgeError("daemon_unavailable", message));
    });
    upgrade.end();
  });
}
