import { isDeepStrictEqual } from "node:util";
import { AgentFailure } from "../../host/agent-failure";
import type { SessionInfo, SessionSpec, TurnRequest, TurnResult } from "../../protocol/turn";
import type { RuntimeInfo, WorkerSettings } from "../../protocol/worker";
import { type Adapter, noGoals, type TurnContext, unsupported } from "../harness/adapter";
import type { Children } from "../harness/children";
import { Gatekeeper } from "../harness/gatekeeper";
import { SessionProcesses } from "../harness/session-processes";
import { refuseFolderAroundSecrets } from "../harness/session-reach";
import { AcpConnection } from "./connection";
import { sessionLost } from "./failures";
import { AcpSession, choicesFor } from "./session";
import { ToolSocket } from "./tool-socket";
import { AcpTurn } from "./turn";

/** Any agent that speaks the Agent Client Protocol on its stdio. */
export class AcpAdapter implements Adapter {
  private readonly sessions = new SessionProcesses<AcpSession>();
  private readonly toolSocket = new ToolSocket();

  constructor(
    private readonly settings: WorkerSettings,
    private readonly children: Children,
  ) {}

  async start(): Promise<RuntimeInfo> {
    const probe = await AcpConnection.start(this.settings, this.children, this.settings.dataDir);
    await probe.stop();
    return {
      runtime: "acp",
      version: probe.greeting.agentInfo?.version ?? "unknown",
      capabilities: {
        tools: true,
        confined: false,
        // It may well search, but ACP neither says so nor reports what was searched for.
        webSearch: false,
        steer: false,
        goals: false,
        scripted: false,
      },
    };
  }

  /** ACP tells of a missing login only by refusing a session. */
  async checkLogin(): Promise<undefined> {
    const cwd = this.settings.dataDir;
    const spec: SessionSpec = { key: "probe", cwd, access: "read-only", web: false, tools: [] };
    const probe = await AcpSession.open(this.settings, this.children, this.toolSocket, spec);
    await probe.stop();
  }

  async runTurn(request: TurnRequest, turn: TurnContext): Promise<TurnResult> {
    const { agent, protectedPaths } = this.settings;
    if (request.goal) throw noGoals(agent);
    const { unattended, web, access } = request.session;
    if (unattended && !web && access !== "full") {
      throw unsupported(
        `${agent} cannot be kept from the web, and nobody is there to watch what it sends. To accept that, add the routine with --web. Or choose another agent.`,
      );
    }
    // It reads its whole workspace without asking.
    refuseFolderAroundSecrets(this.settings, request, "give it full access");
    const gatekeeper = new Gatekeeper(protectedPaths, request, turn);
    const session = await this.session(request.session);
    try {
      return await new AcpTurn(session, request, turn, gatekeeper).run();
    } catch (error) {
      // Only a new process finds a new login or setting. Otherwise the session is worth keeping.
      const code = error instanceof AgentFailure ? error.failure.code : undefined;
      if (code === "logged_out" || code === "unsupported") await session.stop();
      throw error;
    }
  }

  async openSession(spec: SessionSpec): Promise<SessionInfo> {
    if (spec.resume === undefined) throw sessionLost(this.settings, "it has not begun");
    return (await this.session(spec)).info;
  }

  releaseSession(key: string): Promise<void> {
    return this.sessions.stop(key);
  }

  private session(spec: SessionSpec): Promise<AcpSession> {
    const wanted = [spec.resume, choicesFor(this.settings, spec)];
    return this.sessions.obtain(
      spec.key,
      (warm) => isDeepStrictEqual([warm.info.resume, warm.choices], wanted),
      () => AcpSession.open(this.settings, this.children, this.toolSocket, spec),
    );
  }
}
