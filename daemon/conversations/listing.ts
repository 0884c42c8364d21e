import type { Params } from "./context";
import { type Records, turnView } from "./records";

export function listThreads(records: Records, { agent, limit, cursor }: Params<"list">) {
  const [updatedAt = Number.MAX_SAFE_INTEGER, id = ""] = cursor?.split(":") ?? [];
  const found = records.threads.select(
    `WHERE agent = coalesce(?, agent) AND (updated_at, id) < (?, ?)
     ORDER BY updated_at DESC, id DESC LIMIT ?`,
    [agent ?? null, Number(updatedAt), id, limit + 1],
  );
  const last = found.length > limit ? found[limit - 1] : undefined;
  return {
    threads: found.slice(0, limit).map((thread) => records.threadView(thread)),
    nextCursor: last ? `${last.updatedAt}:${last.id}` : null,
  };
}

export function getThread(records: Records, { thread, limit, before }: Params<"get">) {
  const view = records.threadView(records.thread(thread));
  const newestFirst = records.turns.select(
    "WHERE thread = ? AND number < ? ORDER BY number DESC LIMIT ?",
    [thread, before ?? Number.MAX_SAFE_INTEGER, limit + 1],
  );
  return {
    ...view,
    turns: newestFirst.slice(0, limit).reverse().map(turnView),
    more: newestFirst.length > limit,
  };
}
