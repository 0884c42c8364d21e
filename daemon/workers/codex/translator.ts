import { constants, copyFileSync } from "node:fs";
import { basename, join } from "node:path";
import * as z from "zod";
import { messageOf } from "../../host/errors";
import { addUsage, NO_USAGE } from "../../host/usage";
import type { RateLimit, TurnRequest, TurnResult } from "../../protocol/turn";
import type { TurnContext } from "../harness/adapter";
import { Narrator } from "../harness/narrator";
import { parseJson } from "../../host/read";
import { type Item, type Notification, type ParamsOf, type Patch, pathsIn } from "./wire";

type ItemOf<Type> = Extract<Item, { type: Type }>;

/** Turns what Codex reports during one of the bridge's turns into the bridge's events. */
export class Translator {
  readonly narrator: Narrator;
  /** Codex's request for approval does not repeat the patch. */
  readonly patches = new Map<string, Patch>();
  answer = "";
  limits: RateLimit[] = [];
  private usage = NO_USAGE;

  constructor(
    private readonly turn: TurnContext,
    private readonly cwd: string,
  ) {
    this.narrator = new Narrator(turn);
  }

  translate({ method, params }: Notification): void {
    switch (method) {
      case "item/agentMessage/delta":
        this.narrator.delta(params.itemId, params.delta);
        return;
      case "item/started":
        this.started(params.item);
        return;
      case "item/completed":
        this.completed(params.item);
        return;
      case "turn/plan/updated":
        this.narrator.plan(
          params.plan.map(({ step, status }) => ({ text: step, done: status === "completed" })),
        );
        return;
      case "thread/tokenUsage/updated":
        this.count(params);
        return;
      case "account/rateLimits/updated":
        this.limited(params);
        return;
      case "error":
        this.narrator.discardUnfinished();
        if (params.willRetry) this.narrator.progress("notice", params.error.message);
    }
  }

  private started(item: Item): void {
    switch (item.type) {
      case "agentMessage":
        // Steering cuts a message short, and Codex then asks the model again.
        this.narrator.discardUnfinished();
        return;
      case "commandExecution":
        this.narrator.tool(`Running ${item.command}`);
        return;
      case "fileChange":
        this.patches.set(item.id, item.changes);
        this.narrator.tool(`Changing ${pathsIn(item.changes).join(", ")}`);
        return;
      case "dynamicToolCall":
      case "mcpToolCall":
        this.narrator.tool(`Using ${item.tool}`);
        return;
      case "contextCompaction":
        this.narrator.progress("notice", "Summarizing the conversation so far.");
        return;
      default:
        this.narrator.busy();
    }
  }

  private completed(item: Item): void {
    switch (item.type) {
      case "agentMessage":
        if (item.text) this.answer = item.text;
        this.narrator.complete(item.id, item.text);
        return;
      case "reasoning":
        this.narrator.progress("thinking", item.summary.join("\n\n"));
        return;
      case "webSearch":
        this.researched(item);
        return;
      case "imageGeneration":
        if (item.savedPath) this.handOver(item.savedPath);
    }
  }

  private researched({ query, action }: ItemOf<"webSearch">): void {
    if (action?.url) {
      this.narrator.tool(`Reading ${action.url}`);
      this.turn.emit({ type: "research", kind: "fetch", target: action.url });
      return;
    }
    if (action && action.type !== "search") return;
    for (const target of (action?.queries ?? [query]).filter(Boolean)) {
      this.narrator.tool(`Searching the web for ${target}`);
      this.turn.emit({ type: "research", kind: "search", target });
    }
  }

  /** Codex saves an image in its own home, but only a file in the workspace can be handed over. */
  private handOver(savedPath: string): void {
    const path = join(this.cwd, basename(savedPath));
    try {
      if (path !== savedPath) copyFileSync(savedPath, path, constants.COPYFILE_EXCL);
      this.turn.emit({ type: "artifact", path });
    } catch (error) {
      this.narrator.progress("notice", `The image stays at ${savedPath}: ${messageOf(error)}`);
    }
  }

  private count({ tokenUsage: { last } }: ParamsOf<"thread/tokenUsage/updated">): void {
    this.usage = addUsage(this.usage, {
      inputTokens: last.inputTokens - last.cachedInputTokens,
      cachedInputTokens: last.cachedInputTokens,
      outputTokens: last.outputTokens,
    });
    this.turn.emit({ type: "usage", usage: this.usage });
  }

  private limited({ rateLimits }: ParamsOf<"account/rateLimits/updated">): void {
    const limits = (["primary", "secondary"] as const).flatMap((name) => {
      const window = rateLimits[name];
      if (!window) return [];
      return {
        name: `${rateLimits.limitId ?? "codex"} ${name}`,
        usedPercent: window.usedPercent,
        windowMinutes: window.windowDurationMins ?? undefined,
        resetsAt: window.resetsAt ? window.resetsAt * 1000 : undefined,
      };
    });
    if (limits.length === 0) return;
    this.limits = [
      ...this.limits.filter((old) => limits.every((fresh) => fresh.name !== old.name)),
      ...limits,
    ];
    this.turn.emit({ type: "rate_limits", limits: this.limits });
  }
}

/** Codex asks the model for JSON, but passes on whatever it answers. */
export function completed(text: string, { resultSchema }: TurnRequest): TurnResult {
  const structured = resultSchema && z.json().safeParse(parseJson(text)).data;
  return { status: "completed", text, structured };
}
