import { isDeepStrictEqual } from "node:util";
import { AgentFailure } from "../../host/agent-failure";
import type { AgentCommand } from "../../protocol/stored-session";
import type { SessionInfo, SessionSpec, TurnRequest, TurnResult } from "../../protocol/turn";
import type { Login, RuntimeInfo, WorkerSettings } from "../../protocol/worker";
import { type Adapter, noGoals, type StoredSessions, type TurnContext } from "../harness/adapter";
import type { Children } from "../harness/children";
import { Gatekeeper } from "../harness/gatekeeper";
import type { SessionRequest } from "../harness/hidden-paths";
import { SessionProcesses } from "../harness/session-processes";
import { requireVersion } from "../harness/version";
import OLDEST from "../oldest-versions.json";
import { commandResult, offeredCommands, requireOffered } from "./commands";
import { loggedOut, sessionLost } from "./failures";
import { type Launch, launchFor } from "./launch";
import { ClaudeProcess } from "./process";
import { Spare } from "./spare";
import { claudeSessions, sessionIdOf } from "./stored-sessions";
import { ClaudeTurn } from "./turn";
import type { Greeting } from "./wire";

const REQUIREMENT = { program: "Claude Code", oldest: OLDEST.claude, update: "claude update" };

export class ClaudeAdapter implements Adapter {
  readonly stored: StoredSessions;
  private readonly processes = new SessionProcesses<ClaudeProcess>();
  private readonly spare = new Spare((launch) => this.startProcess(launch));

  constructor(
    private readonly settings: WorkerSettings,
    private readonly children: Children,
  ) {
    this.stored = claudeSessions(settings, children);
  }

  async start(): Promise<RuntimeInfo> {
    const version = await requireVersion(this.settings, this.children, REQUIREMENT);
    await this.probe();
    return {
      runtime: "claude",
      version,
      capabilities: {
        tools: true,
        confined: true,
        webSearch: true,
        steer: true,
        goals: false,
        scripted: false,
        terminal: true,
        copies: true,
        commands: true,
      },
    };
  }

  async checkLogin(): Promise<Login> {
    const { login } = await this.probe();
    if (!login) throw new AgentFailure(loggedOut());
    return login;
  }

  async runTurn(request: TurnRequest, turn: TurnContext): Promise<TurnResult> {
    if (request.goal) throw noGoals("Claude Code");
    const { key } = request.session;
    const gatekeeper = new Gatekeeper(this.settings.protectedPaths, request, turn);
    const claude = await this.process(request);
    requireOffered(claude.greeting, request);

    const result = await new ClaudeTurn(claude, request, turn, gatekeeper).run();
    // It may still be retrying, or hold queued prompts. A new process also finds a new login.
    if (result.status === "failed")
      await Promise.all([this.spare.drop(), this.releaseSession(key)]);
    this.spare.renewSoon();
    return commandResult(request, result);
  }

  async listCommands(session: SessionSpec): Promise<AgentCommand[]> {
    // Below full access, the list is the same at each level, and the least starts no hook or server.
    const access = session.access === "full" ? "full" : "read-only";
    return offeredCommands(await this.probe({ ...session, access }), session);
  }

  async openSession(session: SessionSpec): Promise<SessionInfo> {
    if (!sessionIdOf(session)) throw sessionLost();
    return (await this.process({ session })).info;
  }

  /** Claude Code has no lock: only the end of the process makes the session safe to open. */
  async releaseSession(key: string): Promise<void> {
    await this.processes.stop(key);
    // A spare lives only beside an open session like it, so the limits on idle sessions cover it.
    const { wanted } = this.spare;
    const isLikeWanted = ({ launch }: ClaudeProcess) => isDeepStrictEqual(launch, wanted);
    if (!this.processes.some(isLikeWanted)) await this.spare.drop();
  }

  drain(): Promise<void> {
    return this.spare.close();
  }

  /** Starts a session that is never prompted, to hear what Claude Code says of itself. */
  private async probe(like?: Pick<SessionSpec, "cwd" | "access">): Promise<Greeting> {
    const { cwd = this.settings.dataDir, access = "confined" } = like ?? {};
    const session: SessionSpec = { key: "probe", cwd, access, web: false, tools: [] };
    const launch = await launchFor(this.settings, { session });
    const claude = await this.startProcess(launch);
    await claude.stop();
    return claude.greeting;
  }

  private async process(request: SessionRequest): Promise<ClaudeProcess> {
    const { key, access } = request.session;
    const sessionId = sessionIdOf(request.session);
    const launch = await launchFor(this.settings, request);
    const fits = (warm: ClaudeProcess) =>
      warm.info.sessionId === sessionId && isDeepStrictEqual(warm.launch, launch);

    return this.processes.obtain(key, fits, async () => {
      const isNew = sessionId === undefined;
      const spare = isNew ? await this.spare.take(launch) : undefined;
      const claude = spare ?? (await this.startProcess(launch, sessionId));

      // A collaboration's seat would displace the spare that a person in a chat waits for.
      if (access !== "confined" && (isNew || !this.spare.wanted)) {
        this.spare.wanted = launch;
        this.spare.renewSoon();
      }
      return claude;
    });
  }

  private startProcess(launch: Launch, sessionId?: string): Promise<ClaudeProcess> {
    return ClaudeProcess.start(this.settings, this.children, launch, sessionId);
  }
}
