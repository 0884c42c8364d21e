import { readFile } from "node:fs/promises";
import type { AgentFailure } from "../../host/agent-failure";
import { deferred } from "../../host/deferred";
import type { ToolResult, TurnRequest, TurnResult } from "../../protocol/turn";
import type { TurnContext } from "../harness/adapter";
import { composePrompt } from "../harness/attachments";
import type { Gatekeeper } from "../harness/gatekeeper";
import { superviseTurn } from "../harness/supervise-turn";
import { failureOf, loggedOut } from "./failures";
import { decideToolUse } from "./permissions";
import type { ClaudeProcess, ProcessListener } from "./process";
import { TOOL_SERVER } from "./tool-server";
import { Translator } from "./translator";
import type { ControlRequestOf, Message, MessageOf } from "./wire";

/** One of the bridge's turns. Steering may draw it out over several of Claude Code's. */
export class ClaudeTurn implements ProcessListener {
  private readonly translator: Translator;
  private readonly ended = deferred<TurnResult>();
  /** The prompts that no result has answered yet. */
  private readonly unanswered = new Set<string>();
  private readonly answers: string[] = [];
  private announced = false;

  constructor(
    private readonly claude: Pick<
      ClaudeProcess,
      "turn" | "info" | "costSoFar" | "prompt" | "command" | "control" | "stop"
    >,
    private readonly request: TurnRequest,
    private readonly context: TurnContext,
    private readonly gatekeeper: Gatekeeper,
  ) {
    this.translator = new Translator(context, claude.costSoFar);
  }

  async run(): Promise<TurnResult> {
    const content = await this.content();
    this.context.signal.throwIfAborted();
    const { command, prompt } = this.request;
    this.unanswered.add(
      command ? this.claude.command(`/${command} ${prompt}`.trim()) : this.claude.prompt(content),
    );
    this.claude.turn = this;

    if (!command) this.context.onSteer((text) => Promise.resolve(this.steer(text)));
    return superviseTurn(this.ended.promise, this.context.signal, {
      interrupt: () => this.interrupt(),
      stop: () => this.claude.stop(),
      translator: this.translator,
    });
  }

  received(message: Message | undefined): void {
    if (!message) {
      this.translator.narrator.busy();
      return;
    }
    if (message.type === "result" && !this.isOurs(message)) return;
    this.translator.translate(message);

    if (message.type === "result") this.answered(message);
    if (message.type === "system") this.noticed(message);
    if (message.type === "command_lifecycle" && message.state === "cancelled") {
      // A prompt that is interrupted while it is still queued gets no result.
      const wasLast = this.unanswered.delete(message.command_uuid) && this.unanswered.size === 0;
      if (wasLast) this.end({ status: "interrupted" });
    }
  }

  callTool(name: string, args: unknown): Promise<ToolResult> {
    return this.context.callTool(name, args);
  }

  canUseTool(request: ControlRequestOf<"can_use_tool">): Promise<object> {
    return decideToolUse(request, this.context, this.request.session.cwd, this.gatekeeper);
  }

  crashed({ failure }: AgentFailure): void {
    const { aborted } = this.context.signal;
    this.end(aborted ? { status: "interrupted" } : { status: "failed", failure });
  }

  private async content(): Promise<object[]> {
    const { text, images } = composePrompt(this.request, "claude");
    const pictures = images.map(async ({ path, mimeType }) => ({
      type: "image",
      source: { type: "base64", media_type: mimeType, data: await readFile(path, "base64") },
    }));
    return [...(await Promise.all(pictures)), { type: "text", text }];
  }

  private steer(text: string): boolean {
    if (this.claude.turn !== this || this.context.signal.aborted) return false;
    this.unanswered.add(this.claude.prompt([{ type: "text", text }]));
    return true;
  }

  private async interrupt(): Promise<void> {
    const request = { subtype: "interrupt", cancel_queued: true };
    await this.claude.control(request).catch(() => this.claude.stop());
  }

  private noticed(message: MessageOf<"system">): void {
    if (message.subtype === "init") this.started(message);
    // One retry lets it renew a token. Left alone, it would try ten times.
    if (message.error === "authentication_failed" && (message.attempt ?? 0) > 1) {
      this.end({ status: "failed", failure: loggedOut("its credentials were refused") });
    }
  }

  private started({ model, mcp_servers: servers = [] }: MessageOf<"system">): void {
    if (this.announced) return;
    this.announced = true;
    const { info } = this.claude;
    // A suffix such as "[1m]" names the context's size, and is no part of the model's name.
    const name = (model ?? info.model)?.replace(/\[\w+\]$/, "");
    this.context.emit({ type: "session", session: { ...info, model: name } });
    this.context.emit({ type: "turn_started" });

    const connected = servers.some(
      ({ name, status }) => name === TOOL_SERVER && status === "connected",
    );
    if (this.request.session.tools.length > 0 && !connected) {
      const message =
        "Claude Code did not load the bridge's tools. A managed policy may forbid them.";
      this.end({ status: "failed", failure: { code: "unsupported", message } });
    }
  }

  /** After a resume, a result that answers no prompt can come first. */
  private isOurs({ user_message_uuids: prompts, is_error }: MessageOf<"result">): boolean {
    return prompts?.length ? prompts.some((uuid) => this.unanswered.has(uuid)) : is_error;
  }

  private answered(result: MessageOf<"result">): void {
    for (const uuid of result.user_message_uuids ?? []) this.unanswered.delete(uuid);
    const { narrator, apiError, resetsAt } = this.translator;

    if (result.is_error && this.context.signal.aborted) {
      if (this.unanswered.size === 0) this.end({ status: "interrupted" });
    } else if (result.is_error) {
      this.end({ status: "failed", failure: failureOf(result, apiError, resetsAt) });
    } else {
      narrator.discardUnfinished();
      if (result.result) this.answers.push(result.result);
      if (this.unanswered.size > 0) return;
      const text = this.answers.join("\n\n");
      this.end({ status: "completed", text, structured: result.structured_output });
    }
  }

  private end(result: TurnResult): void {
    this.claude.turn = undefined;
    this.ended.resolve(result);
  }
}
