import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import * as z from "zod";
import { Http } from "./http";
import * as wire from "./wire";

const PAGE_SIZE = 200;
/** Each follow-up reads its thread, but only back to the user's last post. */
const FIRST_THREAD_PAGE_SIZE = 8;
const TRANSFER_TIMEOUT_MS = 10 * 60_000;

export interface NewPost {
  channel_id: string;
  root_id: string;
  message: string;
  file_ids: string[];
  props: Record<string, unknown>;
  pending_post_id: string;
}

/** The part of Mattermost's REST API that the bridge uses. */
export class Client extends Http {
  me() {
    return this.get("/users/me", wire.userSchema);
  }

  limits() {
    return this.get("/config/client?format=old", wire.limitsSchema);
  }

  /** Those that do not exist are left out. */
  async users(by: "ids" | "usernames", values: string[]) {
    if (values.length === 0) return [];
    return this.post(`/users/${by}`, values, wire.listOf(wire.userSchema));
  }

  teams() {
    return this.get("/users/me/teams", wire.listOf(wire.teamSchema));
  }

  channels() {
    return this.request({ method: "GET", path: "/users/me/channels" }, async (response) => {
      const text = await response.text();
      // The list is streamed, so a bot in no channel gets "[" and then this error, with status 200.
      if (/^\[\s*\{"id":"app\.channel\.get_channels\.not_found/.test(text)) return [];
      return wire.listOf(wire.channelSchema).parse(JSON.parse(text));
    });
  }

  channel(id: string) {
    return this.get(`/channels/${id}`, wire.channelSchema);
  }

  directChannel(userIds: [string, string]) {
    return this.post("/channels/direct", userIds, wire.channelSchema);
  }

  /** Newest first, back to `since`. The API's own `since` is capped at 1,000 unordered rows. */
  async *channelPosts(channelId: string, since: number): AsyncGenerator<wire.Post> {
    const seen = new Set<string>();
    for (let before = ""; ;) {
      const query = `per_page=${PAGE_SIZE}&skipFetchThreads=true${before && `&before=${before}`}`;
      const list = await this.get(`/channels/${channelId}/posts?${query}`, wire.postListSchema);
      const page = list.order.flatMap((id) => list.posts[id] ?? []);
      for (const post of page) {
        if (post.create_at <= since) return;
        if (!seen.has(post.id)) yield post;
        seen.add(post.id);
      }
      const oldest = page.at(-1);
      if (!oldest) return;
      // `before` skips the rest of its anchor's millisecond, so anchor just after that one.
      const anchor = page.findLast((post) => post.create_at > oldest.create_at) ?? oldest;
      before = anchor.id;
    }
  }

  /** Newest first, so the root comes last. */
  async *threadPosts(rootId: string): AsyncGenerator<wire.Post> {
    for (let from = ""; ;) {
      const query = `perPage=${from ? PAGE_SIZE : FIRST_THREAD_PAGE_SIZE}&direction=up${from}`;
      const list = await this.get(`/posts/${rootId}/thread?${query}`, wire.postListSchema);
      const { [rootId]: root, ...others } = list.posts;
      const replies = Object.values(others).sort(
        (a, b) => b.create_at - a.create_at || (a.id < b.id ? 1 : -1),
      );
      yield* replies;
      const oldest = replies.at(-1);
      if (!oldest || !list.has_next) {
        if (root) yield root;
        return;
      }
      from = `&fromCreateAt=${oldest.create_at}&fromPost=${oldest.id}`;
    }
  }

  /** Deleted ones too, with no text. Those that the bot may not read are left out. */
  async posts(ids: string[]): Promise<wire.Post[]> {
    const posts: wire.Post[] = [];
    for (let start = 0; start < ids.length; start += PAGE_SIZE) {
      const page = ids.slice(start, start + PAGE_SIZE);
      posts.push(...(await this.post("/posts/ids", page, wire.listOf(wire.postSchema))));
    }
    return posts;
  }

  /** Only a bot may post silently. Older servers ignore it. */
  createPost(post: NewPost, silent = false) {
    return this.post(`/posts${silent ? "?silent=true" : ""}`, post, wire.postSchema);
  }

  editPost(id: string, body: Pick<NewPost, "message" | "props">) {
    return this.json({ method: "PUT", path: `/posts/${id}/patch`, body }, wire.postSchema);
  }

  async deletePost(id: string): Promise<void> {
    await this.json({ method: "DELETE", path: `/posts/${id}` }, z.unknown());
  }

  async react(reaction: wire.Reaction): Promise<void> {
    await this.post("/reactions", reaction, z.unknown());
  }

  reactions(postId: string) {
    return this.get(`/posts/${postId}/reactions`, wire.listOf(wire.reactionSchema));
  }

  async upload(channelId: string, name: string, body: Blob): Promise<string> {
    const path = `/files?${new URLSearchParams({ channel_id: channelId, filename: name }).toString()}`;
    const call = { method: "POST", path, body, timeoutMs: TRANSFER_TIMEOUT_MS } as const;
    const uploaded = await this.json(
      call,
      z.object({ file_infos: z.tuple([wire.fileInfoSchema]) }),
    );
    return uploaded.file_infos[0].id;
  }

  fileInfo(id: string) {
    return this.get(`/files/${encodeURIComponent(id)}/info`, wire.fileInfoSchema);
  }

  download(id: string, target: string): Promise<void> {
    const call = { method: "GET", path: `/files/${id}`, timeoutMs: TRANSFER_TIMEOUT_MS } as const;
    return this.request(call, ({ body }) =>
      pipeline(body, createWriteStream(target, { mode: 0o600 })),
    );
  }

  slashCommands(teamId: string) {
    const path = `/commands?team_id=${teamId}&custom_only=true`;
    return this.get(path, wire.listOf(wire.slashCommandSchema));
  }

  /** With an id, it replaces that command. */
  saveSlashCommand(command: { id: string | undefined } & Record<string, unknown>) {
    if (command.id === undefined) return this.post("/commands", command, wire.slashCommandSchema);
    const path = `/commands/${command.id}`;
    return this.json({ method: "PUT", path, body: command }, wire.slashCommandSchema);
  }

  private get<Shape extends z.ZodType>(path: string, shape: Shape) {
    return this.json({ method: "GET", path }, shape);
  }

  private post<Shape extends z.ZodType>(path: string, body: object, shape: Shape) {
    return this.json({ method: "POST", path, body }, shape);
  }
}
