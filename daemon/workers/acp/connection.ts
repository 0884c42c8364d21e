import { Readable, Writable } from "node:stream";
import { setImmediate as nextTick } from "node:timers/promises";
import * as acp from "@agentclientprotocol/sdk";
import type { WorkerSettings } from "../../protocol/worker";
import { unsupported } from "../harness/adapter";
import { type Child, type Children, crashOf } from "../harness/children";
import { failureOf } from "./failures";

export interface ConnectionListener {
  updated(notification: acp.SessionNotification): void;
  permit(request: acp.RequestPermissionRequest): Promise<acp.RequestPermissionOutcome>;
}

/** One process of an ACP agent. */
export class AcpConnection {
  /** The turn that is running. With none, updates are dropped, a loaded session's replay too. */
  turn: ConnectionListener | undefined;
  greeting!: acp.InitializeResponse;
  private readonly connection: acp.ClientConnection;

  /** Resolves once it answers, with no model call. */
  static async start(worker: WorkerSettings, children: Children, cwd: string) {
    const child = await children.spawn(worker.command, worker.args, { cwd });
    const agent = new AcpConnection(worker, child);
    await agent.stopOnFailure(() => agent.greet());
    return agent;
  }

  private constructor(
    private readonly worker: WorkerSettings,
    private readonly child: Child,
  ) {
    const { session } = acp.methods.client;
    const input = Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>;
    this.connection = acp
      .client({ name: "agent-bridge" })
      .onNotification(session.update, ({ params }) => this.turn?.updated(params))
      .onRequest(session.requestPermission, async ({ params }) => ({
        outcome: (await this.turn?.permit(params)) ?? { outcome: "cancelled" },
      }))
      .connect(acp.ndJsonStream(Writable.toWeb(child.stdin), input));
    // A tool that has left the process group could keep the pipe open.
    void child.exited.then(() => this.connection.close());
  }

  get alive(): boolean {
    return !this.connection.signal.aborted;
  }

  get ended(): Promise<unknown> {
    return this.child.exited;
  }

  /** Makes a request, and rejects with an AgentFailure. */
  async ask<Reply>(request: (agent: acp.ClientContext) => Promise<Reply>): Promise<Reply> {
    try {
      return await request(this.connection.agent);
    } catch (error) {
      if (error instanceof acp.RequestError) throw failureOf(error, this.worker);
      await this.stop();
      throw crashOf(this.worker.agent, this.child);
    } finally {
      // The library can settle a request before it has handed over the updates that came first.
      await nextTick();
    }
  }

  async stopOnFailure<Result>(attempt: () => Promise<Result>): Promise<Result> {
    try {
      return await attempt();
    } catch (error) {
      await this.stop();
      throw error;
    }
  }

  async stop(): Promise<void> {
    await this.child.stop();
    this.connection.close();
  }

  private async greet(): Promise<void> {
    const hello = { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities: {} };
    this.greeting = await this.ask((agent) => agent.request("initialize", hello));
    const version = this.greeting.protocolVersion;
    if (version === acp.PROTOCOL_VERSION) return;
    throw unsupported(
      `${this.worker.agent} speaks version ${version} of ACP, and Agent Bridge version ${acp.PROTOCOL_VERSION}. Update the older of the two.`,
    );
  }
}
