import { AppError, forbidden, invalid, newId, type Post, type User } from "./model";
import type { World } from "./world";

const MAX_PER_PAGE = 200;

export interface ApiCall {
  user: User;
  id: string;
  query: URLSearchParams;
  bytes: Buffer;
  body: any;
}

/** Answers with a status and a JSON value, or with raw bytes. */
type Handler = (world: World, call: ApiCall) => [number, unknown];

const publicUser = ({ id, username, is_bot }: User) => ({ id, username, is_bot });
const newestFirst = (a: Post, b: Post) => b.create_at - a.create_at || (a.id < b.id ? 1 : -1);

function postList(world: World, listed: Post[], context: Post[] = []) {
  const posts = Object.fromEntries(
    [...context, ...listed].map((post) => [post.id, world.view(post)]),
  );
  return { order: listed.map(({ id }) => id), posts };
}

function usersBy(field: "id" | "username"): Handler {
  return (world, { body }) => {
    if (!Array.isArray(body) || body.length === 0) throw invalid();
    return [200, world.users.filter((user) => body.includes(user[field])).map(publicUser)];
  };
}

function fileFor(world: World, { user, id }: ApiCall) {
  const file = world.files.get(id);
  if (!file) throw new AppError(404, "app.file_info.get.app_error");
  world.channelFor(user, file.channel_id);
  return { ...file, info: { id, name: file.name, size: file.bytes.length } };
}

function requireAdmin(user: User): void {
  if (!user.admin) throw forbidden();
}

/** Only what the bridge uses. `since` and `after` are refused, as both can lose posts. */
export const routes: Record<string, Handler> = {
  "GET /users/me": (_, { user }) => [200, publicUser(user)],
  "POST /users/ids": usersBy("id"),
  "POST /users/usernames": usersBy("username"),
  "GET /users/me/teams": (world) => [200, [world.team]],

  "GET /config/client": ({ settings }, { query }) => {
    if (query.get("format") !== "old") throw new AppError(501, "api.config.client.old_format");
    return [
      200,
      { MaxPostSize: `${settings.maxPostSize}`, MaxFileSize: `${settings.maxFileSize}` },
    ];
  },

  "GET /users/me/channels": (world, { user }) => {
    const own = world.channels.filter((it) => it.members.includes(user.id) && !it.delete_at);
    const none = Buffer.from('[{"id":"app.channel.get_channels.not_found.app_error"}');
    return [200, own.length > 0 ? own : none];
  },
  "GET /channels/:id": (world, { user, id }) => [200, world.channelFor(user, id)],
  "POST /channels/direct": (world, { user, body }) => {
    const [first, second] = body.map((id: string) => world.users.find((it) => it.id === id));
    if (!first || !second) throw invalid();
    if (!body.includes(user.id)) throw forbidden();
    return [201, world.direct(first, second)];
  },

  "GET /channels/:id/posts": (world, { user, id, query }) => {
    world.channelFor(user, id);
    if (query.has("since") || query.has("after")) throw invalid();
    const anchor = query.get("before");
    const before = anchor ? (world.posts.get(anchor)?.create_at ?? 0) : Infinity;
    const size = Math.min(Number(query.get("per_page") ?? 60), MAX_PER_PAGE);
    const older = world.live((post) => post.channel_id === id && post.create_at < before);
    const page = older.sort(newestFirst).slice(0, size);
    const roots = page.flatMap((post) => world.posts.get(post.root_id) ?? []);
    return [200, postList(world, page, roots)];
  },

  "GET /posts/:id/thread": (world, { user, id, query }) => {
    const root = world.livePost(user, id);
    const size = Number(query.get("perPage") ?? MAX_PER_PAGE);
    if (size > MAX_PER_PAGE || query.get("direction") !== "up") throw invalid();
    const from = {
      create_at: Number(query.get("fromCreateAt") ?? Infinity),
      id: query.get("fromPost"),
    };
    const replies = world.live(
      (post) => post.root_id === id && newestFirst(from as Post, post) < 0,
    );
    const page = replies.filter((post) => post.id !== from.id).sort(newestFirst);
    return [
      200,
      { ...postList(world, [root, ...page.slice(0, size)]), has_next: page.length > size },
    ];
  },

  "POST /posts/ids": (world, { user, body }) => {
    if (!Array.isArray(body) || body.length === 0 || body.length > 1000) throw invalid();
    const found: Post[] = body.flatMap((id) => world.posts.get(id) ?? []);
    if (found.length === 0) throw new AppError(404, "app.post.get.app_error");
    const mayRead = ({ channel_id }: Post) =>
      world.channels.some(({ id, members }) => id === channel_id && members.includes(user.id));
    const view = (post: Post) =>
      post.delete_at ? { ...post, message: "", metadata: {} } : world.view(post);
    return [200, found.filter(mayRead).sort(newestFirst).map(view)];
  },

  "POST /posts": (world, { user, body, query }) => [
    201,
    world.view(world.createPost(user, body, { silent: query.get("silent") === "true" })),
  ],
  "PUT /posts/:id/patch": (world, { user, id, body }) => [200, world.patchPost(user, id, body)],
  "DELETE /posts/:id": (world, { user, id }) => {
    world.deletePost(user, id);
    return [200, { status: "OK" }];
  },

  "POST /reactions": (world, { user, body }) => [200, world.react(user, body)],
  "GET /posts/:id/reactions": (world, { user, id }) => {
    world.livePost(user, id);
    return [200, world.reactions.get(id) ?? null];
  },

  "POST /files": (world, call) => {
    const { user, query, bytes } = call;
    const { id } = world.upload(
      user,
      query.get("channel_id") ?? "",
      query.get("filename") ?? "",
      bytes,
    );
    return [201, { file_infos: [fileFor(world, { ...call, id }).info], client_ids: [] }];
  },
  "GET /files/:id": (world, call) => [200, fileFor(world, call).bytes],
  "GET /files/:id/info": (world, call) => [200, fileFor(world, call).info],

  "GET /commands": (world, { user }) => {
    requireAdmin(user);
    return [200, world.commands];
  },
  "POST /commands": (world, { user, body }) => {
    requireAdmin(user);
    if (world.commands.some(({ trigger }) => trigger === body.trigger)) {
      throw new AppError(400, "api.command.duplicate_trigger.app_error");
    }
    if (body.team_id !== world.team.id || !["P", "G"].includes(body.method)) throw invalid();
    world.commands.push({ ...body, id: newId(), token: newId() });
    return [201, world.commands.at(-1)];
  },
  "PUT /commands/:id": (world, { user, id, body }) => {
    requireAdmin(user);
    const command = world.commands.find((candidate) => candidate.id === id);
    if (!command || body.id !== id) throw invalid();
    return [200, Object.assign(command, body, { token: command.token })];
  },
};
