import { createHash, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { chmodSync, lstatSync, mkdirSync, rmSync } from "node:fs";
import { createServer, type IncomingMessage, STATUS_CODES } from "node:http";
import { dirname } from "node:path";
import type { Duplex } from "node:stream";
import type { MessageConnection } from "vscode-jsonrpc/node";
import { BridgeError, type ErrorCode } from "../../protocol/errors";
import { RpcSession } from "./rpc-session";

const MAX_CONNECTIONS = 512;

const HTTP_STATUS: Partial<Record<ErrorCode, number>> = {
  invalid_input: 400,
  unauthorized: 401,
  not_found: 404,
};

/** HTTP on the private socket. `/rpc` upgrades to JSON-RPC, and everything needs the token. */
export class ApiServer {
  private readonly http = createServer();
  private readonly sessions = new Set<RpcSession>();

  constructor(
    private readonly token: string,
    private readonly onConnection: (connection: MessageConnection) => void,
  ) {
    this.http.maxConnections = MAX_CONNECTIONS;
    this.http.on("upgrade", (request, socket, head) => this.upgrade(request, socket, head));
    this.http.on("request", (request, response) => {
      const { status, headers, body } = errorResponse(
        this.refusalOf(request) ??
          new BridgeError("invalid_input", 'Send "Connection: Upgrade" and "Upgrade: jsonrpc".'),
      );
      response.writeHead(status, headers).end(body);
    });
  }

  /** Only while holding the lock, because this replaces a dead daemon's socket. */
  async listen(address: string): Promise<void> {
    const isFile = process.platform !== "win32";
    if (isFile) {
      ensurePrivateFolder(dirname(address));
      rmSync(address, { force: true });
    }
    await once(this.http.listen(address), "listening");
    if (isFile) chmodSync(address, 0o600);
  }

  /** Takes no more clients or requests. Those who are connected still get events. */
  stopAccepting(): void {
    this.http.close();
    this.http.closeAllConnections();
    for (const session of this.sessions) session.refuseNewRequests();
  }

  async disconnectAll(): Promise<void> {
    for (const session of this.sessions) session.end();
    await Promise.all([...this.sessions].map((session) => session.closed));
  }

  private upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    socket.on("error", () => socket.destroy());
    const refusal = this.refusalOf(request);
    if (refusal) {
      const { status, headers, body } = errorResponse(refusal);
      socket.end(responseHead(status, headers) + body, () => socket.destroy());
      return;
    }

    socket.write(responseHead(101, { connection: "Upgrade", upgrade: "jsonrpc" }));
    socket.unshift(head);
    const session = new RpcSession(socket);
    this.sessions.add(session);
    void session.closed.then(() => this.sessions.delete(session));
    this.onConnection(session.connection);
  }

  private refusalOf(request: IncomingMessage): BridgeError | undefined {
    const given = /^Bearer +(.+)$/i.exec(request.headers.authorization ?? "")?.[1] ?? "";
    if (!timingSafeEqual(digest(given), digest(this.token))) {
      const message = 'Send "Authorization: Bearer TOKEN", with the state folder\'s token file.';
      return new BridgeError("unauthorized", message);
    }
    if (request.url !== "/rpc") return new BridgeError("not_found", "There is no such route.");
    return undefined;
  }
}

function errorResponse({ code, message }: BridgeError) {
  const body = JSON.stringify({ error: { code, message } });
  const headers = {
    "content-type": "application/json",
    "content-length": String(Buffer.byteLength(body)),
    connection: "close",
  };
  return { status: HTTP_STATUS[code] ?? 500, headers, body };
}

function responseHead(status: number, headers: Record<string, string>): string {
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
  return `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ""}\r\n${lines.join("")}\r\n`;
}

function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}

/** For a long state path the socket is under /tmp, where anyone could have made its folder. */
function ensurePrivateFolder(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const entry = lstatSync(folder);
  const isOpen = !entry.isSymbolicLink() && (entry.mode & 0o077) !== 0;
  if (entry.uid !== process.getuid?.() || isOpen) {
    throw new BridgeError(
      "bad_state_folder",
      `${folder} should hold the daemon's socket, but is not private to you. Remove it, or set AGENT_BRIDGE_STATE to a shorter path.`,
    );
  }
}
