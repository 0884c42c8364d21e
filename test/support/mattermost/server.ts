import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { WebSocketServer } from "ws";
import { AppError, type Channel, DEFAULT_SETTINGS, newId } from "./model";
import type { Post, Settings, User } from "./model";
import { routes } from "./routes";
import { World } from "./world";

const MAX_JSON_BYTES = 300_000;

/** `cut` carries the request out and then breaks its response off. The others do not carry it out. */
export type Fault = "cut" | "reset" | 413 | 429 | 500 | 502;

export interface PostOptions extends Partial<Post> {
  files?: Record<string, string | Buffer>;
}

/**
 * A Mattermost server on loopback, as strict as the real one's source:
 *
 *     const server = await StandIn.start();
 *     const root = server.post(server.ada, server.town, "@bridge hello");
 *     server.reply(server.ada, root, "and then?");
 *     server.botPosts(root);
 */
export class StandIn extends World {
  readonly bot = this.addUser("bridge", { is_bot: true });
  readonly ada = this.addUser("ada");
  readonly bob = this.addUser("bob");
  readonly town = this.addChannel("town-square", [this.bot, this.ada, this.bob]);
  /** Such as "POST /posts" and "GET /websocket", in the order they came. */
  readonly requests: string[] = [];
  /** Asked about each request. */
  fault: (route: string, body: any) => Fault | undefined | false = () => undefined;
  url = "";
  private readonly sockets = new WebSocketServer({ noServer: true });
  private readonly http = createServer((request, response) => {
    this.answer(request, response).catch(() => response.destroy());
  });

  static async start(settings: Partial<Settings> = {}): Promise<StandIn> {
    const server = new StandIn({ ...DEFAULT_SETTINGS, ...settings });
    await server.listen();
    return server;
  }

  async close(): Promise<void> {
    for (const socket of this.sockets.clients) socket.terminate();
    this.http.close().closeAllConnections();
    await once(this.http, "close");
  }

  post(user: User, channel: Channel, message: string, options: PostOptions = {}): Post {
    const { files = {}, root_id, props, ...forced } = options;
    const file_ids = Object.entries(files).map(
      ([name, content]) => this.upload(user, channel.id, name, Buffer.from(content)).id,
    );
    const body = { channel_id: channel.id, message, root_id, props, file_ids };
    return this.createPost(user, body, { forced });
  }

  /** A direct message to the bot. */
  dm(user: User, message: string, options?: PostOptions): Post {
    return this.post(user, this.direct(user, this.bot), message, options);
  }

  reply(user: User, to: Post, message: string, options?: PostOptions): Post {
    const channel = this.channelFor(user, to.channel_id);
    return this.post(user, channel, message, { ...options, root_id: to.root_id || to.id });
  }

  reactTo(user: User, post: Post, emoji_name: string): void {
    this.react(user, { user_id: user.id, post_id: post.id, emoji_name });
  }

  /** The bot's live posts, oldest first: all, or those under one root. */
  botPosts(root?: Post): Post[] {
    return this.live((post) => post.user_id === this.bot.id && (!root || post.root_id === root.id));
  }

  filesOf(post: Post): Record<string, string> {
    const files = post.file_ids.map((id) => this.files.get(id)!);
    return Object.fromEntries(files.map(({ name, bytes }) => [name, bytes.toString()]));
  }

  /** Types a slash command, which the server passes to the listener that registered it. */
  async slash(user: User, channel: Channel, line: string, root?: Post): Promise<any> {
    const [, trigger, text] = /^\/(\S+) ?([^]*)$/.exec(line)!;
    const command = this.commands.find((candidate) => candidate.trigger === trigger);
    if (!command) throw new AppError(404, "api.command.execute_command.not_found.app_error");
    const body = new URLSearchParams({
      ...{ token: command.token, command: `/${trigger}`, text, trigger_id: newId() },
      ...{ user_id: user.id, user_name: user.username, team_id: this.team.id },
      ...{ channel_id: channel.id, channel_name: channel.name, root_id: root?.id ?? "" },
    });
    const headers = { authorization: `Token ${command.token}` };
    const response = await fetch(command.url, { method: "POST", body, headers });
    if (response.status !== 200) throw new AppError(500, "api.command.execute_command.failed_resp");
    return response.json();
  }

  private async listen(): Promise<void> {
    this.http.on("upgrade", (request, socket, head) => {
      const { path, query } = this.parse(request);
      socket.on("error", () => socket.destroy());
      this.requests.push(`GET ${path}`);
      if (path !== "/websocket" || this.fault("GET /websocket", undefined)) {
        socket.end("HTTP/1.1 502 Bad Gateway\r\nconnection: close\r\n\r\n");
        return;
      }
      this.sockets.handleUpgrade(request, socket, head, (upgraded) =>
        this.hub.accept(upgraded, this.userOf(request), query),
      );
    });
    await once(this.http.listen(0, "127.0.0.1"), "listening");
    const { port } = this.http.address() as AddressInfo;
    this.url = `http://127.0.0.1:${port}${this.settings.subpath}`;
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const { path, query } = this.parse(request);
    if (path === undefined) return response.writeHead(302, { location: this.url }).end();
    const id = /[a-z0-9]{26}/.exec(path)?.[0] ?? "";
    const route = `${request.method} ${id ? path.replace(id, ":id") : path}`;
    const bytes = await buffer(request);
    const body =
      bytes.length > 0 && route !== "POST /files" ? JSON.parse(String(bytes)) : undefined;
    this.requests.push(route);

    const fault = this.fault(route, body);
    if (fault === "reset") return response.destroy();
    if (fault === 429) return response.writeHead(429, { "retry-after": "1" }).end("limit exceeded");
    if (typeof fault === "number") return response.writeHead(fault).end("<html>Error</html>");

    const [status, value] = this.carryOut(route, this.userOf(request), { id, query, bytes, body });
    const content = Buffer.isBuffer(value) ? value : Buffer.from(JSON.stringify(value));
    response.writeHead(status, {
      "content-type": "application/json",
      "content-length": content.length,
    });
    if (fault !== "cut") return response.end(content);
    return response.write(content.subarray(0, content.length / 2), () => response.destroy());
  }

  private carryOut(route: string, user: User | undefined, call: any): [number, unknown] {
    try {
      if (!routes[route]) throw new AppError(404, "api.context.404.app_error");
      if (!user) throw new AppError(401, "api.context.session_expired.app_error");
      if (call.body && call.bytes.length > MAX_JSON_BYTES) {
        throw new AppError(413, "api.context.request_body_too_large.app_error");
      }
      return routes[route](this, { ...call, user });
    } catch (error) {
      if (!(error instanceof AppError)) throw error;
      const { id, status } = error;
      return [status, { id, message: "Translated text.", detailed_error: "", status_code: status }];
    }
  }

  private parse(request: IncomingMessage) {
    const { pathname, searchParams: query } = new URL(request.url!, "http://stand-in");
    const base = `${this.settings.subpath}/api/v4`;
    return { path: pathname.startsWith(base) ? pathname.slice(base.length) : undefined, query };
  }

  private userOf({ headers }: IncomingMessage): User | undefined {
    const token = /^bearer (\S+)$/i.exec(headers.authorization ?? "")?.[1];
    return this.users.find((user) => user.token === token && !user.revoked);
  }
}
