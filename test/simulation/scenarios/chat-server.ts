import type { World } from "../world";

const PENDING_ID_MS = 30_000;
const id = (name: string) => name.padEnd(26, "0");
const BOT = { id: id("bot"), username: "bridge", is_bot: true };
export const CHANNEL = {
  id: id("town"),
  type: "O",
  name: "town",
  display_name: "Town",
  last_post_at: 0,
};

type Reply = [status: number, body: unknown];

/** The few routes of Mattermost that the outbox uses, in place of the network. */
export class ChatServer {
  /** Oldest first. */
  readonly posts: any[] = [];
  readonly deletedThreads = new Set<string>();
  private downUntil = 0;

  constructor(private readonly world: World) {}

  addPost(fields: object = {}) {
    const post = {
      ...{ id: id(this.world.token("post")), channel_id: CHANNEL.id, root_id: "", type: "" },
      ...{ user_id: id("user"), message: "Hello", create_at: this.world.trueTime },
      ...fields,
    };
    // No two share a millisecond, so that paging by time is exact.
    post.create_at = Math.max(post.create_at, (this.posts.at(-1)?.create_at ?? 0) + 1);
    this.posts.push(post);
    return post;
  }

  transport = (url: string, { method, body, signal }): Promise<unknown> =>
    new Promise((resolve, reject) => {
      const { world } = this;
      const { life } = world;
      if (!life.alive) return;
      signal.addEventListener("abort", () => reject(signal.reason));
      const later = (run: () => void) =>
        world.after(world.random.below(300), () => life.alive && run());
      const cut = () => later(() => reject(new Error("socket hang up")));
      const reply = (answer: Reply) => later(() => resolve(this.response(answer)));

      // A request that has left arrives even if its sender dies.
      world.after(world.random.below(50), () => {
        if (world.fault("server is down", 0.02)) this.downUntil = world.awakeMs + 35_000;
        if (world.awakeMs < this.downUntil) return cut();
        if (world.fault("rate limit", 0.04)) return reply([429, {}]);
        if (world.fault("server error", 0.05)) return reply([500, {}]);
        const answer = this.route(method, new URL(url), body && JSON.parse(body));
        if (world.fault("answer is lost", 0.1)) return cut();
        if (world.fault("proxy fails after the server acted", 0.05)) return reply([502, {}]);
        if (!world.fault("answer never comes", 0.03)) reply(answer);
      });
    });

  private response([status, body]: Reply) {
    const text = JSON.stringify(body);
    const headers = { date: new Date(this.world.trueTime).toUTCString() };
    return {
      status,
      headers,
      text: async () => text,
      json: async () => JSON.parse(text),
    };
  }

  private route(method: string, url: URL, body: any): Reply {
    const path = url.pathname.replace("/api/v4", "");
    const [, , subject] = path.split("/");
    this.world.note(`server: ${method} ${path} ${body?.message?.slice(0, 20) ?? ""}`);
    switch (`${method} ${path.replace(/\w{26}/, "ID")}`) {
      case "GET /users/me":
        return [200, BOT];
      case "GET /config/client":
        return [200, { MaxPostSize: "4000" }];
      case "GET /users/me/channels":
        return [200, [CHANNEL]];
      case "GET /channels/ID/posts": {
        const anchor = this.posts.findIndex((post) => post.id === url.searchParams.get("before"));
        return listOf(anchor < 0 ? this.posts : this.posts.slice(0, anchor));
      }
      case "GET /posts/ID/thread":
        if (this.deletedThreads.has(subject)) return refusal(404, "app.post.get.app_error");
        return listOf(this.posts.filter((post) => [post.id, post.root_id].includes(subject)));
      case "POST /posts":
        return this.create(body);
      case "PUT /posts/ID/patch":
        return [
          200,
          Object.assign(
            this.posts.find((post) => post.id === subject),
            body,
          ),
        ];
      default:
        throw new Error(`The simulated server has no ${method} ${path}.`);
    }
  }

  private create(body: any): Reply {
    if (this.deletedThreads.has(body.root_id)) {
      return refusal(400, "api.post.create_post.root_id.app_error");
    }
    const repeated = this.posts.find(
      ({ pending_post_id, create_at }) =>
        pending_post_id === body.pending_post_id && this.world.trueTime - create_at < PENDING_ID_MS,
    );
    return [201, repeated ?? this.addPost({ ...body, user_id: BOT.id })];
  }
}

function listOf(posts: any[]): Reply {
  const order = posts.map((post) => post.id).reverse();
  return [200, { order, posts: Object.fromEntries(posts.map((post) => [post.id, post])) }];
}

function refusal(status: number, errorId: string): Reply {
  return [status, { id: errorId, message: "Refused." }];
}
