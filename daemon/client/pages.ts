import type { Message } from "../protocol/collaboration";
import { collaborationMethods } from "../protocol/collaboration-api";
import type { DaemonClient } from "./client";

const PAGE_SIZE = 500;

/** Reads one of the daemon's lists to its end. */
export async function allPages<Page extends { nextCursor: string | null }>(
  read: (page: { limit: number; cursor?: string }) => Promise<Page>,
): Promise<Page[]> {
  const pages: Page[] = [];
  let cursor: string | undefined;
  do {
    const page = await read({ limit: PAGE_SIZE, cursor });
    pages.push(page);
    cursor = page.nextCursor ?? undefined;
  } while (cursor !== undefined);
  return pages;
}

/** Every page of a run's messages, from the start or from after one of them. */
export async function readMessages(daemon: Pick<DaemonClient, "call">, id: string, after?: string) {
  const messages: Message[] = [];
  for (;;) {
    const request = { id, after: messages.at(-1)?.id ?? after };
    const page = await daemon.call(collaborationMethods.messages, request);
    messages.push(...page.messages);
    if (!page.more) return messages;
  }
}
