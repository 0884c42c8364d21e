import { randomUUID } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { systemClock } from "../../../daemon/host/clock";
import { Client, type NewPost } from "../../../daemon/surfaces/mattermost/server/client";
import { EventSocket, type Position } from "../../../daemon/surfaces/mattermost/server/socket";
import type { Post } from "../../../daemon/surfaces/mattermost/server/wire";
import { eventually } from "../daemon";

export interface Target {
  url: string;
  token: string;
  /** The name of a channel that the bot is in. */
  channel: string;
}

/** What the bridge relies on a server to do. It posts in one thread, and deletes that afterwards. */
export function clientChecks(target: () => Target): void {
  const client = new Client(systemClock, target);
  let root: Post;

  function create(fields: Partial<NewPost>, silent = false) {
    const place = { channel_id: root?.channel_id, root_id: root?.id ?? "" };
    const content = { message: "A check.", file_ids: [], props: {}, pending_post_id: randomUUID() };
    return client.createPost({ ...place, ...content, ...fields }, silent);
  }

  async function listen(resume?: Position) {
    const events: any[] = [];
    let isAlive = false;
    const socket = new EventSocket({
      ...{ credentials: target(), clock: systemClock, heartbeatMs: 30_000, resume },
      onEvent: (event) => events.push(event),
      onAlive: () => (isAlive = true),
    });
    onTestFinished(() => socket.end("done"));
    await eventually(() => expect(isAlive && socket.position).toBeTruthy());
    const hears = (name: string, data: object) =>
      eventually(() => {
        const named = events.filter(({ event }) => event === name);
        expect(named.map((event) => event.data)).toContainEqual(expect.objectContaining(data));
      });
    return { socket, events, hears };
  }

  async function idsOf(posts: AsyncIterable<Post>): Promise<string[]> {
    const ids: string[] = [];
    for await (const { id } of posts) ids.push(id);
    return ids;
  }

  beforeAll(async () => {
    const channel = (await client.channels()).find(({ name }) => name === target().channel);
    if (!channel) throw new Error(`The bot is in no channel named ${target().channel}.`);
    root = await create({ channel_id: channel.id, message: "Agent Bridge checks its client." });
  });
  afterAll(async () => root && client.deletePost(root.id));

  test("the token is a bot's, and a wrong one gets 401", async () => {
    const me = await client.me();
    expect(me.is_bot).toBe(true);
    expect(await client.users("usernames", [me.username, "no-such-user-at-all"])).toEqual([me]);
    const stranger = new Client(systemClock, () => ({ ...target(), token: "not-a-token" }));
    await expect(stranger.me()).rejects.toMatchObject({ status: 401 });
  });

  test("a post of the stated length is taken, counted in code points", async () => {
    const message = "😀".repeat((await client.limits()).postChars);
    expect((await create({ message })).message).toBe(message);
  });

  test("props are kept, also through an edit, and the server marks the bot", async () => {
    const props = { unsafe_links: "true", agent_bridge: { key: "k", part: 0, servingSince: 1.5 } };
    const post = await create({ props }, true);
    expect(post.props).toMatchObject({ ...props, from_bot: "true" });
    const edited = await client.editPost(post.id, { message: "Edited.", props });
    expect(edited).toMatchObject({ message: "Edited.", props });
  });

  test("a repeated pending id gives the first post", async () => {
    const pending_post_id = randomUUID();
    expect((await create({ pending_post_id })).id).toBe((await create({ pending_post_id })).id);
  });

  test("a reply cannot be a root, and a deleted root takes no reply", async () => {
    const other = await create({ root_id: "" });
    await client.deletePost(other.id);
    for (const root_id of [(await create({})).id, other.id]) {
      await expect(create({ root_id })).rejects.toMatchObject({ meansThreadIsGone: true });
    }
  });

  test("a file comes back as it went, and attaches only once", async () => {
    const bytes = Buffer.from([0, 255, 10, 13, 200]);
    const id = await client.upload(root.channel_id, "größe 1.bin", new Blob([bytes]));
    expect((await create({ file_ids: [id] })).file_ids).toEqual([id]);
    expect((await create({ file_ids: [id] })).file_ids).toEqual([]);
    expect(await client.fileInfo(id)).toMatchObject({ size: 5 });

    const folder = mkdtempSync(join(tmpdir(), "download-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    await client.download(id, join(folder, "file"));
    expect(readFileSync(join(folder, "file"))).toEqual(bytes);
  });

  test("posts and reactions arrive as events, and lists of posts carry the reactions", async () => {
    const { hears } = await listen();
    const post = await create({});
    await hears("posted", { post: expect.objectContaining({ id: post.id }) });
    expect(await client.reactions(post.id)).toEqual([]);
    const reaction = { user_id: post.user_id, post_id: post.id, emoji_name: "eyes" };
    await client.react(reaction);
    await hears("reaction_added", { reaction });
    const listed = await client.channelPosts(post.channel_id, 0).next();
    expect(listed.value.metadata.reactions).toEqual([reaction]);
  });

  test("a resumed socket gets what it missed, and no hello", async () => {
    const { socket } = await listen();
    socket.end("dropped");
    await socket.ended;
    // The server resumes only once it has noticed that the old socket is gone.
    await delay(500);
    const missed = await create({});
    const { events, hears } = await listen(socket.position);
    await hears("posted", { post: expect.objectContaining({ id: missed.id }) });
    expect(events.map(({ event }) => event)).not.toContain("hello");
  });

  test("a channel and a thread are read newest first, across pages", async () => {
    const before = await create({}, true);
    const made: string[] = [];
    for (let count = 0; count < 205; count += 1) made.unshift((await create({}, true)).id);
    expect(await idsOf(client.channelPosts(root.channel_id, before.create_at))).toEqual(made);
    const thread = await idsOf(client.threadPosts(root.id));
    expect([...thread.slice(0, 206), thread.at(-1)]).toEqual([...made, before.id, root.id]);
  });
}
