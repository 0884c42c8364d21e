import { join } from "node:path";
import { messageSchema } from "../../protocol/collaboration";
import type { collaborationMethods as methods } from "../../protocol/collaboration-api";
import { BridgeError } from "../../protocol/errors";
import type { ResultOf } from "../../protocol/method";
import { diffBetween } from "./draft/differences";
import { bestEffortOf } from "./receipt/best-effort";
import type { StoredRun } from "./state/stored-run";
import { findById } from "./state/ledger";

export function messagesOf(
  stored: StoredRun,
  after: string | undefined,
  limit: number,
): ResultOf<typeof methods.messages> {
  const all = stored.all("messages");
  const last = after === undefined ? undefined : findById(all, after);
  if (after !== undefined && !last) {
    throw new BridgeError("not_found", `There is no message "${after}". Leave it out to get all.`);
  }
  const rest = all.slice(last ? all.indexOf(last) + 1 : 0);
  const messages = rest.slice(0, limit).map((message) => messageSchema.parse(message));
  return { messages, more: rest.length > limit };
}

function noDraft({ run }: StoredRun): BridgeError {
  const where = `it is ${run.status}, in the ${run.phase} phase`;
  return new BridgeError("not_found", `Collaboration ${run.id} has no draft: ${where}.`);
}

export function draftOf(
  stored: StoredRun,
  version: number | undefined,
): ResultOf<typeof methods.draft> {
  const latest = stored.run.draftVersion;
  if (latest === 0) throw noDraft(stored);
  const draft = stored.draftAt(version ?? latest);
  if (!draft) throw new BridgeError("not_found", `The draft has versions 1 to ${latest}.`);
  const base = stored.draftAt(draft.baseVersion) ?? { version: 0, content: "" };
  return { ...draft, diff: diffBetween(base, draft) };
}

export function artifactOf(stored: StoredRun, dir: string): ResultOf<typeof methods.artifact> {
  const { state } = stored;
  const { id, status } = state.run;
  if (status === "degraded") {
    const path = join(dir, "best-effort.md");
    return { id, status, kind: "best-effort", path, content: bestEffortOf(state) };
  }
  if (!state.draft) throw noDraft(stored);
  const kind = status === "completed" ? "final" : "draft";
  return { id, status, kind, path: join(dir, `${kind}.md`), content: state.draft.content };
}
