import type { DaemonClient } from "../../client/client";
import type { Message } from "../../protocol/collaboration";
import { collaborationMethods } from "../../protocol/collaboration-api";

/** Every page of a run's messages, from the start or from after one of them. */
export async function readMessages(
  daemon: DaemonClient,
  id: string,
  after?: string,
): Promise<Message[]> {
  const messages: Message[] = [];
  for (;;) {
    const request = { id, after: messages.at(-1)?.id ?? after };
    const page = await daemon.call(collaborationMethods.messages, request);
    messages.push(...page.messages);
    if (!page.more) return messages;
  }
}
