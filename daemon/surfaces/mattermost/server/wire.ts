import * as z from "zod";

/** Ids go into URLs and file names, so nothing else may pass for one. */
export const idSchema = z.string().regex(/^[a-z0-9]{26}$/);

/** The server writes an empty list as null, or leaves it out. */
export function listOf<Item extends z.ZodType>(item: Item) {
  return z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
}

export const userSchema = z.object({
  id: idSchema,
  username: z.string(),
  is_bot: z.boolean().default(false),
});
export type User = z.infer<typeof userSchema>;

export const teamSchema = z.object({ id: idSchema, name: z.string() });

export const channelSchema = z.object({
  id: idSchema,
  type: z.string(),
  name: z.string(),
  display_name: z.string(),
  last_post_at: z.number(),
});
export type Channel = z.infer<typeof channelSchema>;
export type ChannelNames = Pick<Channel, "id" | "type" | "name" | "display_name">;

export const reactionSchema = z.object({
  user_id: z.string(),
  post_id: z.string(),
  emoji_name: z.string(),
});
export type Reaction = z.infer<typeof reactionSchema>;

export const postSchema = z.object({
  id: idSchema,
  channel_id: idSchema,
  root_id: idSchema.or(z.literal("")),
  user_id: z.string(),
  create_at: z.number(),
  /** Stays 0 when a post is pinned or gets a preview, which are announced as edits too. */
  edit_at: z.number().default(0),
  /** Only a post that is asked for by its id has one. The event of its deletion comes without. */
  delete_at: z.number().default(0),
  type: z.string(),
  message: z.string(),
  props: z.record(z.string(), z.unknown()).nullish(),
  remote_id: z.string().nullish(),
  file_ids: listOf(z.string()),
  metadata: z.object({ reactions: listOf(reactionSchema) }).nullish(),
});
export type Post = z.infer<typeof postSchema>;

export const postListSchema = z.object({
  order: listOf(z.string()),
  posts: z.record(z.string(), postSchema),
  has_next: z.boolean().nullish(),
});

export const fileInfoSchema = z.object({ id: idSchema, name: z.string(), size: z.number() });

export const slashCommandSchema = z.object({
  id: idSchema,
  trigger: z.string(),
  url: z.string(),
  token: z.string(),
});

const SMALLEST_POST_LIMIT = 4000;
/** Newer servers take more, but nobody reads a longer post on a phone. */
const LONGEST_POST = 16_383;

export const limitsSchema = z
  .object({
    MaxPostSize: z.coerce.number().min(SMALLEST_POST_LIMIT).catch(SMALLEST_POST_LIMIT),
    MaxFileSize: z.coerce.number().positive().catch(Infinity),
  })
  .transform(({ MaxPostSize, MaxFileSize }) => ({
    postChars: Math.min(MaxPostSize, LONGEST_POST),
    fileBytes: MaxFileSize,
  }));
export type Limits = z.infer<typeof limitsSchema>;

function jsonText<Shape extends z.ZodType>(shape: Shape) {
  return z
    .string()
    .transform((text): unknown => JSON.parse(text))
    .pipe(shape);
}

function event<Name extends string, Data extends z.ZodRawShape>(name: Name, data: Data) {
  return z.object({ event: z.literal(name), data: z.object(data) });
}

/** The events that the bridge acts on. */
export const serverEventSchema = z.discriminatedUnion("event", [
  event("hello", { connection_id: z.string() }),
  event("posted", {
    post: jsonText(postSchema),
    channel_type: z.string(),
    channel_name: z.string(),
    channel_display_name: z.string(),
  }),
  event("post_edited", { post: jsonText(postSchema) }),
  event("post_deleted", { post: jsonText(postSchema) }),
  event("reaction_added", { reaction: jsonText(reactionSchema) }),
  event("channel_deleted", { channel_id: z.string() }),
]);
export type ServerEvent = z.infer<typeof serverEventSchema>;

export function placeOf(post: Post) {
  return { channelId: post.channel_id, rootId: post.root_id || post.id };
}
