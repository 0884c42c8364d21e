import { openAsBlob } from "node:fs";
import { messageOf } from "../../../host/errors";
import { figure } from "../../../present/wording";
import type { Context } from "../context";
import type { OutboxItem, OutgoingFile, Part } from "../outbox";
import { Patience, TOO_LARGE } from "../server/errors";
import { code } from "../text/format";
import { renderLongPosts, renderPosts } from "../text/split";

const MAX_POSTS_OF_TEXT = 4;
const OPENING_CHARS = 2000;
const MAX_FILES_PER_POST = 10;

/** Turns a message into the posts that carry it, uploading its files on the way. */
export class Preparation {
  /** One sentence for each file that cannot go with it. */
  readonly notes: string[] = [];
  private readonly uploads = new Map<string, string | undefined>();
  private readonly patience = new Patience();

  constructor(
    private readonly context: Context,
    readonly item: OutboxItem,
  ) {}

  /** After a transient failure it can be called again, and uploads nothing twice. */
  async parts(channelId: string): Promise<Part[]> {
    const { text, files } = this.item;
    const { postChars } = this.context.account.limits;
    const fileIds: string[] = [];
    const posts = await renderLongPosts(text, postChars);
    let messages = posts.filter((message) => message.trim() !== "");

    if (messages.length > MAX_POSTS_OF_TEXT) {
      const id = await this.upload("text", { name: "message.md", content: text }, channelId);
      if (id !== undefined) {
        const [opening = ""] = renderPosts(text.slice(0, 2 * OPENING_CHARS), OPENING_CHARS);
        const rest = `That is only the start. All ${figure(text.length)} characters are in message.md.`;
        messages = [`${opening}\n\n_${rest}_`];
        fileIds.push(id);
      }
    }
    for (const [index, file] of files.entries()) {
      const id = await this.upload(String(index), file, channelId);
      if (id !== undefined) fileIds.push(id);
    }

    const parts = (messages.length > 0 ? messages : [""]).map((message) => newPart(message));
    parts.at(-1)?.fileIds.push(...fileIds.splice(0, MAX_FILES_PER_POST));
    while (fileIds.length > 0) parts.push(newPart("", fileIds.splice(0, MAX_FILES_PER_POST)));
    if (this.notes.length === 0) return parts;
    const notes = renderPosts(this.notes.map((note) => `:warning: ${note}`).join("\n"), postChars);
    return [...parts, ...notes.map((note) => newPart(note))];
  }

  private async upload(slot: string, file: OutgoingFile, channelId: string) {
    const { client, account } = this.context;
    if (this.uploads.has(slot)) return this.uploads.get(slot);
    try {
      const bytes = "path" in file ? await openAsBlob(file.path) : new Blob([file.content]);
      if (bytes.size === 0) throw new Error("it is empty");
      if (bytes.size > account.limits.fileBytes) throw new Error(TOO_LARGE);
      this.uploads.set(slot, await client.upload(channelId, file.name, bytes));
    } catch (error) {
      await this.patience.rethrowUnlessSpent(client, slot, error);
      this.uploads.set(slot, undefined);
      const where = "path" in file ? ` It is on the daemon's machine, at ${code(file.path)}.` : "";
      this.notes.push(`${code(file.name)} could not be attached: ${messageOf(error)}.${where}`);
    }
    return this.uploads.get(slot);
  }
}

export function newPart(message: string, fileIds: string[] = []): Part {
  return { message, fileIds, sent: false };
}
