import type { Thread } from "../../daemon/protocol/conversation";
import { conversationMethods } from "../../daemon/protocol/conversation-api";
import type { Caller } from "../daemon/link";

/** Most threads are named by an id, so they are shown by the first line of their first request. */
export class ThreadTitles {
  private readonly known = new Map<string, string>();

  constructor(private readonly daemon: Caller) {}

  async of({ name, createdAt }: Pick<Thread, "name" | "createdAt">): Promise<string> {
    // A name can be used again once its thread has been removed.
    const key = `${createdAt}/${name}`;
    const title = this.known.get(key) ?? (await this.read(name));
    if (!title) return name;
    this.known.set(key, title);
    return title;
  }

  private async read(thread: string): Promise<string | undefined> {
    const firstTurn = { thread, before: 2, limit: 1 };
    // One that has just been removed must not fail the whole list.
    const found = await this.daemon.call(conversationMethods.get, firstTurn).catch(() => undefined);
    return found?.turns[0]?.text.trim().split("\n", 1)[0];
  }
}
