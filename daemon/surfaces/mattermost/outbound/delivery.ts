import type { Context } from "../context";
import type { OutboxItem, Part } from "../outbox";
import { ignoreRefusal } from "../server/errors";
import { placeOf, type Post } from "../server/wire";
import type { Place } from "../threads";
import { resolveDestination } from "./destinations";
import { newPart, type Preparation } from "./parts";

/** Covers a difference between the clocks of the server and of a proxy that dates its answers. */
const CLOCK_MARGIN_MS = 3_600_000;
const FILES_DROPPED = "The server dropped a file from a post.";

/** Posts what is left of a message. Whenever it throws or the daemon dies, it can be run again. */
export async function deliver(context: Context, item: OutboxItem, preparation: Preparation) {
  const { store, outbox, client, account } = context;
  const { key } = item;
  const place = { ...(await resolveDestination(context, item.destination)) };
  const parts = item.parts ?? (await preparation.parts(place.channelId));
  let problem = item.problem ?? (preparation.notes.join(" ") || null);
  if (!item.parts) {
    if (outbox.items.find({ key })?.state !== "pending") return;
    for (const part of parts) part.preparedAt = client.lastHeardAt;
    await store.write(() => outbox.items.update({ key }, { parts, problem }));
  }

  let mayBePosted = item.parts !== null;
  let firstId = item.postId;
  for (const [index, part] of parts.entries()) {
    // The later parts of a new thread are replies to its first.
    if (index > 0) place.rootId ||= firstId ?? "";
    if (part.sent) continue;
    const found = mayBePosted ? await findPosted(context, item, place, index) : undefined;
    const post = found ?? (await createPost(context, item, place, part, index));
    mayBePosted = false;
    part.sent = true;
    const postId = (firstId ??= post.id);
    if (part.fileIds.some((id) => !post.file_ids.includes(id))) {
      problem = FILES_DROPPED;
      parts.push(newPart(`:warning: ${FILES_DROPPED} Ask for it again.`));
    }
    for (const emoji of index === 0 ? (item.asks?.choices ?? []) : []) {
      const reaction = { user_id: account.bot.id, post_id: post.id, emoji_name: emoji };
      await client.react(reaction).catch(ignoreRefusal);
    }
    await store.write(() => {
      outbox.markPosted(key, post.id, post.create_at, placeOf(post));
      if (index < parts.length - 1) outbox.items.update({ key }, { parts, problem });
      else outbox.end(key, { state: "delivered", postId, problem });
    });
  }
}

function createPost(
  { client, account }: Context,
  { key, kind }: OutboxItem,
  place: Place,
  part: Part,
  index: number,
): Promise<Post> {
  const post = {
    channel_id: place.channelId,
    root_id: place.rootId,
    message: part.message,
    file_ids: part.fileIds,
    props: account.props(key, index),
    pending_post_id: account.pendingId(key, index),
  };
  return client.createPost(post, kind === "working" && account.bot.is_bot);
}

/** The server forgets a pending id after 30 s. The marker stays. */
async function findPosted(context: Context, item: OutboxItem, place: Place, index: number) {
  const { client, account } = context;
  const since = (item.parts?.[0]?.preparedAt ?? 0) - CLOCK_MARGIN_MS;
  const newestFirst = place.rootId
    ? client.threadPosts(place.rootId)
    : client.channelPosts(place.channelId, since);
  try {
    for await (const post of newestFirst) {
      const marker = account.markerOf(post);
      if (marker?.key === item.key && marker.part === index && account.isOwn(marker)) return post;
      if (post.create_at < since) break;
    }
  } catch (error) {
    // Posting will be refused too, with a clearer reason.
    ignoreRefusal(error);
  }
  return undefined;
}
