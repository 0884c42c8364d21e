import { Hub } from "./hub";
import { activeContent } from "./markdown";
import { AppError, forbidden, invalid, newId } from "./model";
import type { Channel, Post, Reaction, Settings, StoredFile, User } from "./model";

/** The server's data, and the rules that hold for it however a change arrives. */
export class World {
  readonly hub = new Hub();
  readonly team = { id: newId(), name: "acme" };
  readonly users: User[] = [];
  readonly channels: Channel[] = [];
  /** In the order they were saved, deleted ones included. */
  readonly posts = new Map<string, Post>();
  readonly files = new Map<string, StoredFile>();
  readonly reactions = new Map<string, Reaction[]>();
  readonly commands: any[] = [];
  /** Every text that a post has had. */
  readonly versions = new Map<string, string[]>();
  /** Posts that would reach a phone, with the names that they mention. */
  readonly notifications: { postId: string; userId: string; mentions: string[] }[] = [];
  /** What the real server would have fetched. The stand-in fetches nothing. */
  readonly fetched: string[] = [];
  private readonly pendingIds = new Map<string, { post: Post; at: number }>();
  private lastTime = 0;

  constructor(readonly settings: Settings) {}

  addUser(username: string, extra: Partial<User> = {}): User {
    const user = { id: newId(), username, token: newId(), ...extra };
    this.users.push(user);
    return user;
  }

  addChannel(name: string, members: User[], extra: Partial<Channel> = {}): Channel {
    const names = { name, display_name: name.toUpperCase(), team_id: this.team.id };
    const channel: Channel = {
      ...{ id: newId(), type: "O", last_post_at: 0, delete_at: 0, ...names },
      members: members.map(({ id }) => id),
      ...extra,
    };
    this.channels.push(channel);
    return channel;
  }

  direct(first: User, second: User): Channel {
    const name = [first.id, second.id].sort().join("__");
    const known = this.channels.find((channel) => channel.name === name);
    const unnamed = { type: "D", display_name: "", team_id: "" } as const;
    return known ?? this.addChannel(name, [first, second], unnamed);
  }

  channelFor(user: User, id: string): Channel {
    const channel = this.channels.find((candidate) => candidate.id === id);
    if (!channel?.members.includes(user.id)) throw forbidden();
    return channel;
  }

  livePost(user: User, id: string): Post {
    const post = this.posts.get(id);
    if (!post || post.delete_at) throw new AppError(404, "app.post.get.app_error");
    this.channelFor(user, post.channel_id);
    return post;
  }

  live(matches: (post: Post) => boolean): Post[] {
    return [...this.posts.values()].filter((post) => !post.delete_at && matches(post));
  }

  view(post: Post) {
    return { ...post, metadata: { reactions: this.reactions.get(post.id) } };
  }

  /** `forced` holds what only the server or an admin can set. */
  createPost(user: User, body: any, { silent = false, forced = {} as Partial<Post> } = {}): Post {
    const { root_id = "", message = "", file_ids = [], pending_post_id: pendingId } = body;
    const channel = this.channelFor(user, body.channel_id);
    if (body.type?.startsWith("system_")) throw invalid();
    if (silent && !user.is_bot) throw forbidden();
    if (channel.delete_at) {
      throw new AppError(400, "api.post.create_post.can_not_post_to_deleted.error");
    }
    const earlier = this.pendingIds.get(pendingId);
    if (earlier && Date.now() - earlier.at < this.settings.deduplicationMs) return earlier.post;
    this.checkRoot(root_id, channel);
    this.checkLength(message);
    if (JSON.stringify(file_ids).length > 300) {
      throw new AppError(400, "model.post.is_valid.file_ids.app_error");
    }

    const id = newId();
    const attached = file_ids.filter((fileId: string) => {
      const file = this.files.get(fileId);
      return file?.user_id === user.id && !file.post_id && (file.post_id = id);
    });
    // A person cannot answer within a post's own millisecond, though a test can.
    this.lastTime = Math.max(Date.now(), this.lastTime + 1);
    const post: Post = {
      ...{ id, channel_id: channel.id, root_id, user_id: user.id, message, file_ids: attached },
      ...{ create_at: this.lastTime, edit_at: 0, delete_at: 0, type: body.type ?? "" },
      props: { ...body.props, ...(user.is_bot && { from_bot: "true" }) },
      ...forced,
    };
    this.posts.set(id, post);
    if (pendingId) this.pendingIds.set(pendingId, { post, at: Date.now() });
    channel.last_post_at = Math.max(channel.last_post_at, post.create_at);
    const { mentions } = this.saveText(post);
    if (!silent) this.notifications.push({ postId: id, userId: user.id, mentions });
    this.hub.publish(channel, "posted", {
      post: JSON.stringify(this.view(post)),
      channel_type: channel.type,
      channel_name: channel.name,
      channel_display_name: channel.display_name,
      sender_name: `@${post.props.override_username ?? user.username}`,
      team_id: channel.team_id,
    });
    return post;
  }

  patchPost(user: User, id: string, patch: any): Post {
    const post = this.livePost(user, id);
    const channel = this.channelFor(user, post.channel_id);
    const { editTimeLimit } = this.settings;
    if (post.user_id !== user.id) throw forbidden();
    if (editTimeLimit !== -1 && Date.now() >= post.create_at + editTimeLimit * 1000 - 100) {
      throw new AppError(400, "api.post.update_post.permissions_time_limit.app_error");
    }
    if (channel.delete_at) {
      throw new AppError(400, "api.post.patch_post.can_not_update_post_in_deleted.error");
    }
    this.checkLength(patch.message ?? "");
    const { message = post.message } = patch;
    if (message !== post.message) post.edit_at = Math.max(Date.now(), post.edit_at + 1);
    post.message = message;
    post.props = patch.props ?? post.props;
    channel.last_post_at = Math.max(channel.last_post_at, Date.now());
    this.saveText(post);
    this.hub.publish(channel, "post_edited", { post: JSON.stringify(post) });
    return post;
  }

  /** A root takes its replies along, with one event for all. */
  deletePost(user: User, id: string): void {
    const post = this.livePost(user, id);
    if (post.user_id !== user.id) throw forbidden();
    const before = JSON.stringify(post);
    for (const gone of this.live((other) => other.id === id || other.root_id === id)) {
      gone.delete_at = Date.now();
    }
    this.hub.publish(this.channelFor(user, post.channel_id), "post_deleted", { post: before });
  }

  archive(channel: Channel): void {
    channel.delete_at = Date.now();
    const data = { channel_id: channel.id, delete_at: channel.delete_at };
    this.hub.publish(channel, "channel_deleted", data);
  }

  react(user: User, reaction: Reaction): Reaction {
    if (reaction.user_id !== user.id) throw forbidden();
    const post = this.livePost(user, reaction.post_id);
    const channel = this.channelFor(user, post.channel_id);
    if (channel.delete_at) throw forbidden();
    const others = (this.reactions.get(post.id) ?? []).filter(
      (other) => other.user_id !== user.id || other.emoji_name !== reaction.emoji_name,
    );
    this.reactions.set(post.id, [...others, reaction]);
    this.hub.publish(channel, "reaction_added", { reaction: JSON.stringify(reaction) });
    return reaction;
  }

  upload(user: User, channelId: string, name: string, bytes: Buffer): StoredFile {
    if (!this.settings.attachments) {
      throw new AppError(403, "api.file.attachments.disabled.app_error");
    }
    this.channelFor(user, channelId);
    if (bytes.length === 0 || !name) throw invalid();
    if (bytes.length > this.settings.maxFileSize) {
      throw new AppError(413, "api.file.upload_file.too_large_detailed.app_error");
    }
    const file = { id: newId(), name, bytes, user_id: user.id, channel_id: channelId };
    this.files.set(file.id, file);
    return file;
  }

  private checkRoot(rootId: string, channel: Channel): void {
    if (rootId === "") return;
    const root = this.posts.get(rootId);
    if (!root || root.delete_at || root.root_id) {
      throw new AppError(400, "api.post.create_post.root_id.app_error");
    }
    if (root.channel_id !== channel.id) {
      throw new AppError(400, "api.post.create_post.channel_root_id.app_error");
    }
  }

  private checkLength(message: string): void {
    if ([...message].length <= this.settings.maxPostSize) return;
    throw new AppError(400, "model.post.is_valid.message_length.app_error");
  }

  private saveText(post: Post) {
    const active = activeContent(post.message);
    const isGuarded = this.settings.honoursUnsafeLinks && post.props.unsafe_links === "true";
    if (!isGuarded) this.fetched.push(...active.urls);
    this.versions.set(post.id, [...(this.versions.get(post.id) ?? []), post.message]);
    return active;
  }
}
