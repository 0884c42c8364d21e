import { messageOf } from "../../host/errors";
import type { AgentCommand } from "../../protocol/stored-session";
import type { SessionInfo, SessionSpec, TurnRequest, TurnResult } from "../../protocol/turn";
import type { Login, RuntimeInfo, WorkerSettings } from "../../protocol/worker";
import type { Adapter, StoredSessions, TurnContext } from "../harness/adapter";
import { type Children, Killed } from "../harness/children";
import { refuseIfOlder } from "../harness/version";
import OLDEST from "../oldest-versions.json";
import { offeredCommands } from "./commands";
import { ExecAdapter } from "./exec-adapter";
import { explain } from "./login";
import { ServerAdapter } from "./server-adapter";

const REQUIREMENT = {
  program: "Codex",
  oldest: OLDEST.codex,
  update: "npm install -g @openai/codex",
};

/**
 * Uses the app-server or, if that cannot start, `codex exec`. The choice is made once, before any
 * turn, so that a turn which may have had effects is never run again the other way.
 */
export class CodexAdapter implements Adapter {
  private chosen: Adapter;

  constructor(
    private readonly settings: WorkerSettings,
    private readonly children: Children,
  ) {
    this.chosen = new ServerAdapter(settings, children);
  }

  async start(): Promise<RuntimeInfo> {
    const info = await this.choose();
    refuseIfOlder(info.version, REQUIREMENT);
    return info;
  }

  private async choose(): Promise<RuntimeInfo> {
    try {
      return await this.chosen.start();
    } catch (serverError) {
      if (serverError instanceof Killed) throw serverError;
      await this.children.stopAll();
      this.chosen = new ExecAdapter(this.settings, this.children);
      const info = await this.chosen.start().catch(() => {
        throw serverError;
      });
      console.error(`Using codex exec, as app-server did not start: ${messageOf(serverError)}`);
      return info;
    }
  }

  checkLogin(): Promise<Login | undefined> {
    return this.chosen.checkLogin();
  }

  runTurn(request: TurnRequest, turn: TurnContext): Promise<TurnResult> {
    return this.chosen.runTurn(request, turn).catch(explain);
  }

  openSession(session: SessionSpec): Promise<SessionInfo> {
    return this.chosen.openSession(session);
  }

  get stored(): StoredSessions | undefined {
    return this.chosen.stored;
  }

  listCommands(session: SessionSpec): Promise<AgentCommand[]> {
    return Promise.resolve(offeredCommands(session));
  }

  releaseSession(key: string): Promise<void> {
    return this.chosen.releaseSession(key);
  }
}
