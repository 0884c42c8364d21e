import type { MessageConnection } from "vscode-jsonrpc/node";
import { request } from "../../client/rpc";
import type { AgentQuestion, PermissionRequest, ToolResult, TurnEvent } from "../../protocol/turn";
import { turnEventNotification, workerHostMethods } from "../../protocol/worker";
import type { TurnContext } from "./adapter";

export class LiveTurn implements TurnContext {
  private readonly interruption = new AbortController();
  private steerHandler: ((text: string) => Promise<boolean>) | undefined;
  private ended = false;
  readonly signal = this.interruption.signal;

  constructor(
    private readonly daemon: MessageConnection,
    private readonly turnId: string,
  ) {}

  emit(event: TurnEvent): void {
    if (this.ended) return;
    // A closed pipe means the daemon is gone, and the harness is already shutting down.
    this.send(event).catch(() => undefined);
  }

  callTool(name: string, args: unknown): Promise<ToolResult> {
    const call = { turnId: this.turnId, name, arguments: args ?? {} };
    return request(this.daemon, workerHostMethods.callTool, call);
  }

  async requestPermission(permission: PermissionRequest): Promise<boolean> {
    const params = { turnId: this.turnId, request: permission };
    return (await request(this.daemon, workerHostMethods.requestPermission, params)).allowed;
  }

  async askQuestion(question: AgentQuestion): Promise<string | null> {
    const params = { turnId: this.turnId, question };
    return (await request(this.daemon, workerHostMethods.askQuestion, params)).answer;
  }

  onSteer(handler: (text: string) => Promise<boolean>): void {
    this.steerHandler = handler;
  }

  async steer(text: string): Promise<boolean> {
    return (await this.steerHandler?.(text)) ?? false;
  }

  interrupt(): void {
    this.interruption.abort();
  }

  end(): void {
    this.ended = true;
  }

  /** Async, because on a closed connection the library throws instead of rejecting. */
  private async send(event: TurnEvent): Promise<void> {
    await this.daemon.sendNotification(turnEventNotification, { turnId: this.turnId, event });
  }
}
