import type { DaemonClient } from "../../client/client";
import { ensureDaemon } from "../../client/launcher";
import type { Message } from "../../protocol/collaboration";
import { collaborationMethods } from "../../protocol/collaboration-api";
import type { Method, ParamsOf, ResultOf } from "../../protocol/method";
import { resolvePaths } from "../../host/paths";

/** Starts the daemon if need be, and closes the connection afterwards so that the CLI can exit. */
export async function withDaemon<Result>(
  use: (daemon: DaemonClient) => Promise<Result>,
): Promise<Result> {
  const daemon = await ensureDaemon(resolvePaths());
  try {
    return await use(daemon);
  } finally {
    daemon.close();
  }
}

export function callDaemon<M extends Method>(method: M, params: ParamsOf<M>): Promise<ResultOf<M>> {
  return withDaemon((daemon) => daemon.call(method, params));
}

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
