import { randomUUID } from "node:crypto";
import { addUsage, NO_USAGE } from "../../host/usage";
import type { TurnContext } from "../harness/adapter";
import { Narrator } from "../harness/narrator";
import { summaryOf } from "./deeds";
import { RESULT_TOOL } from "./extension";
import type { AssistantMessage, PiRecord } from "./wire";

/** Turns what Pi reports during one turn into the bridge's events. Tool output is never read. */
export class Translator {
  readonly narrator: Narrator;
  readonly runningTools = new Set<string>();
  /** More than one if the turn was steered. */
  readonly answers: string[] = [];
  /** It tells how the turn ended: a failed turn settles just like a good one. */
  lastMessage: AssistantMessage | undefined;
  private usage = NO_USAGE;
  private messageId = randomUUID();

  constructor(private readonly turn: Pick<TurnContext, "emit">) {
    this.narrator = new Narrator(turn);
  }

  translate(record: PiRecord | undefined): void {
    switch (record?.type) {
      case "message_update": {
        const { type, contentIndex, delta, content } = record.assistantMessageEvent;
        if (type === "text_delta") this.narrator.delta(this.itemId(contentIndex), delta);
        else if (type === "thinking_end") this.narrator.progress("thinking", content);
        else this.narrator.busy();
        return;
      }
      case "message_end":
        this.finished(record.message);
        return;
      case "tool_execution_start":
        this.runningTools.add(record.toolCallId);
        if (record.toolName === RESULT_TOOL) return;
        this.narrator.tool(summaryOf(record.toolName, record.args));
        return;
      case "tool_execution_end":
        this.runningTools.delete(record.toolCallId);
        return;
      case "auto_retry_start": {
        const count = `${record.attempt} of ${record.maxAttempts}`;
        this.narrator.progress("notice", `Trying again after an error (${count}).`);
        return;
      }
      case "compaction_start":
        this.narrator.progress("notice", "Summarizing the conversation so far.");
        return;
      default:
        this.narrator.busy();
    }
  }

  private finished(message: AssistantMessage): void {
    const { content, stopReason, usage } = message;
    this.lastMessage = message;
    this.count(usage);

    if (stopReason === "error") {
      this.narrator.discardUnfinished();
    } else {
      content.forEach(({ text }, index) => {
        if (text) this.narrator.complete(this.itemId(index), text);
      });
    }
    if (stopReason === "stop" || stopReason === "length") {
      this.answers.push(...content.flatMap(({ text }) => (text ? [text] : [])));
    }
    if (stopReason === "length") {
      this.narrator.progress("notice", "The answer was cut off at the model's output limit.");
    }
    this.messageId = randomUUID();
  }

  private count({ input, cacheWrite, cacheRead, output, cost }: AssistantMessage["usage"]): void {
    this.usage = addUsage(this.usage, {
      inputTokens: input + cacheWrite,
      cachedInputTokens: cacheRead,
      outputTokens: output,
      // Pi says zero for a model whose prices it does not know.
      costUsd: cost?.total === 0 ? undefined : cost?.total,
    });
    this.turn.emit({ type: "usage", usage: this.usage });
  }

  /** The blocks of one message can overlap. */
  private itemId(contentIndex: number): string {
    return `${this.messageId}-${contentIndex}`;
  }
}
