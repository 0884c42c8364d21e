import { randomUUID } from "node:crypto";
import * as z from "zod";
import type { TurnContext } from "../harness/adapter";
import { Narrator } from "../harness/narrator";
import { subjectOf } from "./permissions";
import { TOOL_SERVER } from "./tool-server";
import { UsageMeter } from "./usage";
import type { Block, Message, MessageOf } from "./wire";

const VERBS: Record<string, string> = {
  Bash: "Running",
  PowerShell: "Running",
  Read: "Reading",
  WebFetch: "Reading",
  Edit: "Changing",
  Write: "Changing",
  NotebookEdit: "Changing",
  Glob: "Looking for",
  Grep: "Looking for",
  WebSearch: "Searching the web for",
};

const todosSchema = z.array(z.object({ content: z.string(), status: z.string() }));
/** An error page or an unfollowed redirect is no error to Claude Code, but nothing was read. */
const fetchedSchema = z.object({ code: z.number().min(200).max(299) });
const searchedSchema = z.object({ results: z.array(z.unknown()) });

/** Turns what Claude Code reports during one of the bridge's turns into the bridge's events. */
export class Translator {
  readonly narrator: Narrator;
  readonly runningTools = new Map<string, Block>();
  /** The kind of the last error from the API. */
  apiError: string | undefined;
  /** When the limit that refused a request ends. */
  resetsAt: number | undefined;
  private readonly meter: UsageMeter;
  private itemId = randomUUID();

  constructor(
    private readonly turn: Pick<TurnContext, "emit">,
    costBefore: number | undefined,
  ) {
    this.meter = new UsageMeter(costBefore);
    this.narrator = new Narrator(turn);
  }

  translate(message: Message): void {
    switch (message.type) {
      case "stream_event":
        this.streamed(message.event);
        return;
      case "assistant":
        this.apiError = message.error ?? undefined;
        // Claude Code words its own errors as messages from this model.
        if (message.message.model === "<synthetic>") {
          this.discardAttempt();
          return;
        }
        message.message.content.forEach((block) => this.finished(block));
        return;
      case "user":
        message.message.content.forEach((block) => this.toolEnded(block, message.tool_use_result));
        return;
      case "result":
        this.meter.resultArrived(message);
        this.turn.emit({ type: "usage", usage: this.meter.total });
        return;
      case "rate_limit_event":
        this.limited(message.rate_limit_info);
        return;
      case "system":
        this.noticed(message);
        return;
    }
  }

  private streamed(event: MessageOf<"stream_event">["event"]): void {
    if (event.type === "message_start") {
      this.discardAttempt();
      this.meter.messageStarted(event.message?.usage);
    }
    if (event.type === "message_delta") {
      this.meter.messageUpdated(event.usage);
      this.turn.emit({ type: "usage", usage: this.meter.total });
    }
    if (event.delta?.text) this.narrator.delta(this.itemId, event.delta.text);
    else this.narrator.busy();
  }

  private discardAttempt(): void {
    this.narrator.discardUnfinished();
    this.itemId = randomUUID();
  }

  private finished(block: Block): void {
    if (block.type === "thinking") this.narrator.progress("thinking", block.thinking);
    if (block.type === "tool_use") this.toolStarted(block);
    if (block.type === "text") {
      this.narrator.complete(this.itemId, block.text);
      this.itemId = randomUUID();
    }
  }

  private toolStarted(call: Block): void {
    const { id, name, input } = call;
    this.runningTools.set(id, call);
    if (name === "StructuredOutput") return;
    if (name === "TodoWrite") {
      const todos = todosSchema.safeParse(input.todos).data ?? [];
      this.narrator.plan(
        todos.map(({ content, status }) => ({ text: content, done: status === "completed" })),
      );
      return;
    }
    const verb = VERBS[name];
    const shortName = name.replace(`mcp__${TOOL_SERVER}__`, "");
    this.narrator.tool(verb ? `${verb} ${subjectOf(input) ?? ""}` : `Using ${shortName}`);
  }

  private toolEnded(result: Block, details: unknown): void {
    const call = this.runningTools.get(result.tool_use_id);
    this.runningTools.delete(result.tool_use_id);
    const target = call && subjectOf(call.input);
    if (!target || result.is_error) return;

    if (call.name === "WebFetch" && fetchedSchema.safeParse(details).success) {
      this.turn.emit({ type: "research", kind: "fetch", target });
    }
    if (call.name === "WebSearch" && searchSucceeded(details)) {
      this.turn.emit({ type: "research", kind: "search", target });
    }
  }

  private noticed({ subtype, status, error }: MessageOf<"system">): void {
    if (subtype === "api_retry") {
      this.discardAttempt();
      this.narrator.progress("notice", `Trying again after an error (${String(error)}).`);
    } else if (status === "compacting") {
      this.narrator.progress("notice", "Summarizing the conversation so far.");
    } else {
      this.narrator.busy();
    }
  }

  private limited(info: MessageOf<"rate_limit_event">["rate_limit_info"]): void {
    // A refusal with no end is a passing one, and says nothing of how much is used.
    const spentUntil = info.status === "rejected" ? info.resetsAt : undefined;
    if (spentUntil) this.resetsAt = spentUntil * 1000;
    const name = info.rateLimitType ?? "claude";
    const utilization = info.utilization ?? (spentUntil ? 1 : undefined);
    const named = utilization === undefined ? {} : { [name]: { ...info, utilization } };
    const limits = Object.entries({ ...named, ...info.unifiedWindows }).flatMap(
      ([name, window]) => {
        if (!window) return [];
        const resetsAt = window.resetsAt ? window.resetsAt * 1000 : undefined;
        return { name, usedPercent: Math.round(window.utilization * 100), resetsAt };
      },
    );
    if (limits.length === 0) return;
    this.turn.emit({ type: "rate_limits", limits });
  }
}

/** Hits are objects. A search that failed leaves only text, which names the error. */
function searchSucceeded(details: unknown): boolean {
  const results = searchedSchema.safeParse(details).data?.results ?? [];
  const texts = results.filter((result) => typeof result === "string");
  const failed = texts.some((text) => /^(Web search error|API Error)/.test(text));
  return results.length > (failed ? texts.length : 0);
}
