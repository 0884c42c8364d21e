import { join } from "node:path";
import { messageSchema } from "../protocol/collaboration";
import type { collaborationMethods as methods } from "../protocol/collaboration-api";
import { BridgeError } from "../protocol/errors";
import type { ResultOf } from "../protocol/method";
import { bestEffortOf } from "./receipt/best-effort";
import type { Board } from "./state/board";
import { findById } from "./state/ledger";

export function messagesOf(
  board: Board,
  after: string | undefined,
  limit: number,
): ResultOf<typeof methods.messages> {
  const all = board.all("messages");
  const last = after === undefined ? undefined : findById(all, after);
  if (after !== undefined && !last) {
    throw new BridgeError("not_found", `There is no message "${after}". Leave it out to get all.`);
  }
  const rest = all.slice(last ? all.indexOf(last) + 1 : 0);
  const messages = rest.slice(0, limit).map((message) => messageSchema.parse(message));
  return { messages, more: rest.length > limit };
}

function noDraft({ run }: Board): BridgeError {
  const where = `it is ${run.status}, in the ${run.phase} phase`;
  return new BridgeError("not_found", `Collaboration ${run.id} has no draft: ${where}.`);
}

export function draftOf(board: Board, version: number | undefined): ResultOf<typeof methods.draft> {
  const latest = board.run.draftVersion;
  if (latest === 0) throw noDraft(board);
  const [draft] = board.all("versions", { version: version ?? latest });
  if (!draft) throw new BridgeError("not_found", `The draft has versions 1 to ${latest}.`);
  return draft;
}

export function artifactOf(board: Board, dir: string): ResultOf<typeof methods.artifact> {
  const { state } = board;
  const { id, status } = state.run;
  if (status === "degraded") {
    const path = join(dir, "best-effort.md");
    return { id, status, kind: "best-effort", path, content: bestEffortOf(state) };
  }
  if (!state.draft) throw noDraft(board);
  const kind = status === "completed" ? "final" : "draft";
  return { id, status, kind, path: join(dir, `${kind}.md`), content: state.draft.content };
}
