import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { AgentFailure } from "../../host/agent-failure";
import { messageOf } from "../../host/errors";
import type { SessionInfo, ToolResult } from "../../protocol/turn";
import type { WorkerSettings } from "../../protocol/worker";
import type { Child, Children } from "../harness/children";
import { writeJsonLine } from "../harness/json-lines";
import { LineProcess } from "../harness/line-process";
import { sessionLost } from "./failures";
import type { Launch } from "./launch";
import { whenNoTokenIsRenewed } from "./login";
import { answerMcp } from "./tool-server";
import {
  type ControlRequestOf,
  controlRequestSchema,
  costReplySchema,
  type Greeting,
  greetingSchema,
  type Message,
  messageSchema,
  settingsReplySchema,
} from "./wire";

export interface ProcessListener {
  /** Undefined stands for one that is not understood, which still shows that Claude is busy. */
  received(message: Message | undefined): void;
  callTool(name: string, args: unknown): Promise<ToolResult>;
  canUseTool(request: ControlRequestOf<"can_use_tool">): Promise<object>;
  crashed(failure: AgentFailure): void;
}

/** One `claude -p` process. */
export class ClaudeProcess extends LineProcess<ProcessListener> {
  greeting!: Greeting;
  info: SessionInfo;
  /** Claude Code's running total for the session, in dollars, if it is known. */
  costSoFar: number | undefined = 0;

  /** Resolves once it answers, with no model call. Without an id, it begins a new session. */
  static async start(
    worker: WorkerSettings,
    children: Children,
    launch: Launch,
    resumedId?: string,
  ): Promise<ClaudeProcess> {
    const sessionId = resumedId ?? randomUUID();
    // In a private file, because a command line is public and apiKeyHelper may hold a key.
    const settingsFile = join(worker.dataDir, `settings-${randomUUID()}.json`);
    await writeFile(settingsFile, JSON.stringify(launch.settings), { mode: 0o600 });
    const args = [
      ...launch.args,
      `--settings=${settingsFile}`,
      resumedId ? `--resume=${sessionId}` : `--session-id=${sessionId}`,
    ];
    const removeSettings = () => rmSync(settingsFile, { force: true });
    const child = await children
      .spawn(worker.command, args, {
        cwd: launch.cwd,
        env: launch.env,
        whenSafeToStop: whenNoTokenIsRenewed,
      })
      .catch((error: unknown) => {
        removeSettings();
        throw error;
      });
    void child.exited.then(removeSettings);

    const claude = new ClaudeProcess(child, launch, sessionId);
    await claude.greet();
    if (resumedId) claude.costSoFar = await claude.askCostSoFar();
    return claude;
  }

  private constructor(
    child: Child,
    readonly launch: Launch,
    sessionId: string,
  ) {
    super("Claude Code", child);
    this.info = { resume: { sessionId }, sessionId };
  }

  /** Returns the id by which a result names this prompt. */
  prompt(content: object[]): string {
    // Without client_composed, `@path` would inline a local file and `/clear` would run.
    return this.send(content, { client_composed: true });
  }

  /** The same for a line that is read as if typed, and so must have been checked. */
  command(line: string): string {
    return this.send([{ type: "text", text: line }]);
  }

  control(request: object): Promise<unknown> {
    return this.request((id) => ({ type: "control_request", request_id: id, request }));
  }

  private send(content: object[], flags: object = {}): string {
    if (this.crash) throw this.crash;
    const uuid = randomUUID();
    writeJsonLine(this.child, { type: "user", uuid, ...flags, message: { role: "user", content } });
    return uuid;
  }

  private async greet(): Promise<void> {
    try {
      const greeting = await this.control({ subtype: "initialize", ...this.launch.initialize });
      this.greeting = greetingSchema.parse(greeting);
    } catch (error) {
      await this.stop();
      throw this.child.stderrTail().includes("No conversation found") ? sessionLost() : error;
    }
    const reply = await this.control({ subtype: "get_settings" }).catch(() => undefined);
    const applied = settingsReplySchema.safeParse(reply).data?.applied;
    this.info = {
      ...this.info,
      model: applied?.model ?? undefined,
      effort: applied?.effort ?? undefined,
    };
  }

  /**
   * A resume restores the total that the last process saved, and one that was killed saved none.
   * `get_usage` has it as a number, but also asks the provider about a subscription's limits.
   */
  private async askCostSoFar(): Promise<number | undefined> {
    const reply = await this.control({ subtype: "get_session_cost" }).catch(() => undefined);
    return costReplySchema.safeParse(reply).data;
  }

  protected receive(value: unknown): void {
    const message = messageSchema.safeParse(value).data;
    if (message?.type === "control_response") {
      const { request_id: id, response, error } = message.response;
      if (error) this.awaited.get(id)?.reject(new Error(error));
      else this.awaited.get(id)?.resolve(response);
    } else if (message?.type === "control_request") {
      void this.answer(message.request)
        .then((response) => ({ subtype: "success", response }))
        .catch((error: unknown) => ({ subtype: "error", error: messageOf(error) }))
        .then((outcome) => {
          const response = { ...outcome, request_id: message.request_id };
          writeJsonLine(this.child, { type: "control_response", response });
        });
    } else {
      if (message?.type === "result") this.costSoFar = message.total_cost_usd ?? this.costSoFar;
      this.turn?.received(message);
    }
  }

  private async answer(unparsed: unknown): Promise<object> {
    const request = controlRequestSchema.parse(unparsed);
    if (request.subtype === "can_use_tool") return this.runningTurn().canUseTool(request);
    const callTool = async (name: string, args: unknown) => this.runningTurn().callTool(name, args);
    return { mcp_response: await answerMcp(request.message, this.launch.tools, callTool) };
  }

  private runningTurn(): ProcessListener {
    if (!this.turn) throw new Error("No turn is running.");
    return this.turn;
  }
}
