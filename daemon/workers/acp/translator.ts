import { randomUUID } from "node:crypto";
import type { ContentChunk, SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk";
import type { TurnContext } from "../harness/adapter";
import { Narrator } from "../harness/narrator";

/** Turns an agent's updates during one turn into the bridge's events. Tool output stays here. */
export class Translator {
  readonly narrator: Narrator;
  /** By id, with all that has been said of each so far. */
  readonly runningTools = new Map<string, ToolCallUpdate>();
  /** The last message. Those before it led up to a tool call. */
  answer = "";
  private message = { itemId: randomUUID(), text: "" };
  private agentsMessageId: string | undefined;
  private thought = "";

  constructor(turn: Pick<TurnContext, "emit">) {
    this.narrator = new Narrator(turn);
  }

  translate(update: SessionUpdate): void {
    if (update.sessionUpdate !== "agent_thought_chunk") this.endThought();
    switch (update.sessionUpdate) {
      case "agent_message_chunk":
        this.said(update);
        return;
      case "agent_thought_chunk":
        // ACP has no way to take text back. This is how Gemini CLI says that it begins again.
        if (update._meta?.retry === true) this.discardAttempt();
        else this.thought += textOf(update);
        this.narrator.busy();
        return;
      case "tool_call":
        this.endMessage();
        this.narrator.tool(update.title);
        this.track(update);
        return;
      case "tool_call_update":
        this.track(update);
        return;
      case "plan":
        this.narrator.plan(
          update.entries.map(({ content, status }) => ({
            text: content,
            done: status === "completed",
          })),
        );
        return;
      default:
        this.narrator.busy();
    }
  }

  finish(): void {
    this.endThought();
    this.endMessage();
  }

  private said(chunk: ContentChunk): void {
    if (chunk.messageId && chunk.messageId !== this.agentsMessageId) this.endMessage();
    this.agentsMessageId = chunk.messageId ?? this.agentsMessageId;
    this.message.text += textOf(chunk);
    this.narrator.delta(this.message.itemId, textOf(chunk));
  }

  private track(call: ToolCallUpdate): void {
    const { toolCallId: id, status } = call;
    if (status === "completed" || status === "failed") this.runningTools.delete(id);
    else this.runningTools.set(id, { ...this.runningTools.get(id), ...call });
    this.narrator.busy();
  }

  private endMessage(): void {
    const { itemId, text } = this.message;
    this.narrator.complete(itemId, text);
    if (text.trim()) this.answer = text;
    this.message = { itemId: randomUUID(), text: "" };
  }

  private endThought(): void {
    this.narrator.progress("thinking", this.thought);
    this.thought = "";
  }

  private discardAttempt(): void {
    this.narrator.discardUnfinished();
    this.message = { itemId: randomUUID(), text: "" };
    this.narrator.progress("notice", "Trying again after an error.");
  }
}

function textOf({ content }: ContentChunk): string {
  if (content.type === "text") return content.text;
  return content.type === "resource_link" ? content.uri : "";
}
