import { isDeepStrictEqual } from "node:util";
import type { AgentCommand } from "../../protocol/stored-session";
import type { SessionInfo, SessionSpec, TurnRequest, TurnResult } from "../../protocol/turn";
import type { Login, RuntimeInfo, WorkerSettings } from "../../protocol/worker";
import {
  type Adapter,
  type StoredSessions,
  type TurnContext,
  unsupported,
  WorkerFailure,
} from "../harness/adapter";
import type { Children } from "../harness/children";
import { Gatekeeper } from "../harness/gatekeeper";
import type { SessionRequest } from "../harness/hidden-paths";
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
  private readonly processes = new Map<string, ClaudeProcess>();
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
    if (!login) throw new WorkerFailure(loggedOut());
    return login;
  }

  async runTurn(request: TurnRequest, turn: TurnContext): Promise<TurnResult> {
    if (request.goal) {
      throw unsupported("Claude Code has no goals. Send the text as an ordinary message.");
    }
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
    await this.endProcess(key);
    // A spare lives only beside an open session like it, so the limits on idle sessions cover it.
    const { wanted } = this.spare;
    const isLikeWanted = ({ launch }: ClaudeProcess) => isDeepStrictEqual(launch, wanted);
    if (![...this.processes.values()].some(isLikeWanted)) await this.spare.drop();
  }

  drain(): Promise<void> {
    return this.spare.close();
  }

  private async endProcess(key: string): Promise<void> {
    await this.processes.get(key)?.stop();
    this.processes.delete(key);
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
    const { key } = request.session;
    const sessionId = sessionIdOf(request.session);
    const launch = await launchFor(this.settings, request);
    const warm = this.processes.get(key);
    const isSame = warm?.alive && warm.info.sessionId === sessionId;
    if (isSame && isDeepStrictEqual(warm.launch, launch)) return warm;

    await this.endProcess(key);
    const isNew = sessionId === undefined;
    const spare = isNew ? await this.spare.take(launch) : undefined;
    const claude = spare ?? (await this.startProcess(launch, sessionId));
    this.processes.set(key, claude);

    // A collaboration's seat would displace the spare that a person in a chat waits for.
    if (request.session.access !== "confined" && (isNew || !this.spare.wanted)) {
      this.spare.wanted = launch;
      this.spare.renewSoon();
    }
    return claude;
  }

  private startProcess(launch: Launch, sessionId?: string): Promise<ClaudeProcess> {
    return ClaudeProcess.start(this.settings, this.children, launch, sessionId);
  }
}
