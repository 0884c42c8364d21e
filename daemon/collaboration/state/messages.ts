import type { Message } from "../../protocol/collaboration";
import { hashOf } from "../text";
import type { Board } from "./board";
import type { MessageRecord } from "./records";

type NewMessage = Pick<Message, "author" | "kind" | "text"> &
  Partial<Pick<MessageRecord, "replyTo" | "pending" | "idempotencyKey">>;

export function messageHash(message: NewMessage): string {
  return hashOf([message.author, message.replyTo ?? null, message.text]);
}

export function postMessage(board: Board, fields: NewMessage): MessageRecord {
  const message: MessageRecord = {
    id: `M${board.state.messages.length + 1}`,
    replyTo: null,
    pending: false,
    idempotencyKey: null,
    phase: board.run.phase,
    hash: messageHash(fields),
    createdAt: board.now(),
    ...fields,
  };
  board.add("messages", message);
  if (message.replyTo !== null) {
    board.change("messages", { id: message.replyTo }, { pending: false });
  }
  board.report("message", message.author, message.id, message.text);
  return message;
}
