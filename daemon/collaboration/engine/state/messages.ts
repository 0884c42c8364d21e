import type { Message } from "../../../protocol/collaboration";
import { hashOf } from "../../../host/sha256";
import type { StoredRun } from "./stored-run";
import type { MessageRecord } from "./records";

type NewMessage = Pick<Message, "author" | "kind" | "text"> &
  Partial<Pick<MessageRecord, "replyTo" | "pending" | "idempotencyKey">>;

export function messageHash(message: NewMessage): string {
  return hashOf([message.author, message.replyTo ?? null, message.text]);
}

export function postMessage(stored: StoredRun, fields: NewMessage): MessageRecord {
  const message: MessageRecord = {
    id: `M${stored.state.messages.length + 1}`,
    replyTo: null,
    pending: false,
    idempotencyKey: null,
    phase: stored.run.phase,
    hash: messageHash(fields),
    createdAt: stored.now(),
    ...fields,
  };
  stored.add("messages", message);
  if (message.replyTo !== null) {
    stored.change("messages", { id: message.replyTo }, { pending: false });
  }
  stored.report("message", message.author, message.id, message.text);
  return message;
}
