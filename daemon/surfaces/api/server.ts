import { createHash, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { chmodSync, lstatSync, mkdirSync, rmSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse, STATUS_CODES } from "node:http";
import { dirname } from "node:path";
import type { Duplex } from "node:stream";
import type { MessageConnection } from "vscode-jsonrpc/node";
import { BridgeError, invalidInput } from "../../protocol/errors";
import { errorReply, Exchange, PATIENCE_MS, type Reply, VERSION_HEADER } from "./exchange";
import { LocalLink } from "./local-link";
import { answerRequest } from "./routes";
import { GOODBYE_MS, RpcSession, STOPPING } from "./rpc-session";

const MAX_CONNECTIONS = 512;

const PARSER_STATUS: Record<string, number> = {
  HPE_HEADER_OVERFLOW: 431,
  ERR_HTTP_REQUEST_TIMEOUT: 408,
};

/** HTTP on the private socket. `/rpc` can upgrade to JSON-RPC, and everything needs the token. */
export class ApiServer {
  private readonly http = createServer({
    requestTimeout: PATIENCE_MS,
    connectionsCheckingInterval: 5000,
    requireHostHeader: false,
  });
  private readonly sessions = new Set<RpcSession>();
  private readonly exchanges = new Set<Exchange>();

  constructor(
    private readonly token: string,
    private readonly onConnection: (connection: MessageConnection) => void,
  ) {
    this.http.maxConnections = MAX_CONNECTIONS;
    // Otherwise a client could pipeline requests, and have all their answers kept for it.
    this.http.maxRequestsPerSocket = 1;
    this.http.on("upgrade", (request, socket, head) => this.upgrade(request, socket, head));
    this.http.on("request", (request, response) => this.answer(request, response));
    this.http.on("checkContinue", (request, response) => this.answer(request, response));
    this.http.on("clientError", (error, socket) => this.refuseMalformed(error, socket));
  }

  get hasClients(): boolean {
    return this.sessions.size + this.exchanges.size > 0;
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
    for (const session of this.sessions) session.refuseNewRequests();
  }

  async disconnectAll(): Promise<void> {
    for (const session of this.sessions) session.end();
    for (const exchange of this.exchanges) exchange.abandon(STOPPING);
    setTimeout(() => this.http.closeAllConnections(), GOODBYE_MS).unref();
    await Promise.all([...this.sessions, ...this.exchanges].map((client) => client.closed));
  }

  private answer(request: IncomingMessage, response: ServerResponse): void {
    const exchange = new Exchange(request, response);
    this.exchanges.add(exchange);
    void exchange.closed.then(() => this.exchanges.delete(exchange));

    const refusal = this.refusalOf(request);
    if (refusal) {
      exchange.reply(errorReply(refusal));
      return;
    }
    const link = new LocalLink(this.onConnection);
    void exchange.closed.then(() => link.close());
    answerRequest(exchange, link).catch((error: unknown) => exchange.reply(errorReply(error)));
  }

  private upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    socket.on("error", () => socket.destroy());
    const refusal = this.refusalOf(request) ?? refusalToUpgrade(request);
    if (refusal) {
      hangUp(socket, errorReply(refusal));
      return;
    }

    const headers = { ...VERSION_HEADER, connection: "Upgrade", upgrade: "jsonrpc" };
    socket.write(responseHead(101, headers));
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
    return this.http.listening ? undefined : STOPPING;
  }

  private refuseMalformed(error: NodeJS.ErrnoException, socket: Duplex): void {
    const isAnswered = [...this.exchanges].some(
      ({ request, response }) => request.socket === socket && response.headersSent,
    );
    if (isAnswered || !socket.writable) {
      socket.destroy();
      return;
    }
    const refusal = invalidInput(`Send HTTP/1.1 (${error.message}).`);
    hangUp(socket, { ...errorReply(refusal), status: PARSER_STATUS[error.code ?? ""] ?? 400 });
  }
}

function refusalToUpgrade({ url, headers }: IncomingMessage): BridgeError | undefined {
  if (url === "/rpc" && headers.upgrade?.toLowerCase() === "jsonrpc") return undefined;
  return invalidInput('The only upgrade is "Upgrade: jsonrpc", on /rpc.');
}

function hangUp(socket: Duplex, { status, headers, body }: Reply): void {
  socket.end(responseHead(status, headers) + body, () => socket.destroy());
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
