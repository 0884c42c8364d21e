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
import { COMMANDS, runCommand } from "./commands";
import { loggedOut } from "./failures";
import { launchFor } from "./launch";
import { loginTo } from "./login";
import type { PiProcess } from "./process";
import { prepareSessionFile, sessionLost } from "./session-file";
import { Starter } from "./starter";
import { piSessions } from "./stored-sessions";
import { PiTurn } from "./turn";

const REQUIREMENT = { program: "Pi", oldest: OLDEST.pi, update: "pi update" };

export class PiAdapter implements Adapter {
  readonly stored: StoredSessions;
  private readonly processes = new SessionProcesses<PiProcess>();
  private readonly starter: Starter;

  constructor(
    private readonly settings: WorkerSettings,
    private readonly children: Children,
  ) {
    this.stored = piSessions(settings);
    this.starter = new Starter(settings, children);
  }

  async start(): Promise<RuntimeInfo> {
    const [version, probed] = await Promise.all([
      requireVersion(this.settings, this.children, REQUIREMENT),
      // An old release fails here too, but its version says why.
      Promise.allSettled([this.probe()]),
    ]);
    if (probed[0].status === "rejected") throw probed[0].reason;
    return {
      runtime: "pi",
      version,
      capabilities: {
        tools: true,
        confined: true,
        webSearch: false,
        steer: true,
        goals: false,
        scripted: false,
        terminal: true,
        commands: true,
      },
    };
  }

  async checkLogin(): Promise<Login> {
    const { model } = await this.probe();
    if (!model) throw new AgentFailure(loggedOut("it has no credentials for its model"));
    return loginTo(model.provider);
  }

  async runTurn(request: TurnRequest, turn: TurnContext): Promise<TurnResult> {
    if (request.goal) throw noGoals("Pi");
    const { session } = request;
    const gatekeeper = new Gatekeeper(this.settings.protectedPaths, request, turn);
    const pi = await this.process(request);

    let result: TurnResult | undefined;
    try {
      result = request.command
        ? await runCommand(pi, request, turn)
        : await new PiTurn(pi, request, turn, gatekeeper).run();
      return result;
    } finally {
      // It may still hold queued words. A new process also finds a new login.
      const hasFailed = result ? result.status === "failed" : !turn.signal.aborted;
      if (hasFailed) await this.processes.stop(session.key);
    }
  }

  listCommands(): Promise<AgentCommand[]> {
    return Promise.resolve(COMMANDS);
  }

  async openSession(session: SessionSpec): Promise<SessionInfo> {
    if (session.resume === undefined) throw sessionLost();
    return (await this.process({ session })).info;
  }

  /** Pi has no lock: of two processes on one file, one's turns are lost. */
  releaseSession(key: string): Promise<void> {
    return this.processes.stop(key);
  }

  /** Starts and ends a Pi that is never prompted. It loads extensions, which may add providers. */
  private async probe(): Promise<PiProcess> {
    const cwd = this.settings.dataDir;
    const session: SessionSpec = { key: "probe", cwd, access: "read-only", web: false, tools: [] };
    const pi = await this.starter.withEveryKey(session, launchFor(this.settings, { session }));
    await pi.stop();
    return pi;
  }

  private process(request: SessionRequest): Promise<PiProcess> {
    const { session } = request;
    const launch = launchFor(this.settings, request);
    return this.processes.obtain(
      session.key,
      (warm) => isDeepStrictEqual([warm.info.resume, warm.launch], [session.resume, launch]),
      async () => {
        const file = await prepareSessionFile(this.settings.dataDir, session);
        return this.starter.withOwnKeys(session, launch, file);
      },
    );
  }
}
