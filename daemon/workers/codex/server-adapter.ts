import { isDeepStrictEqual } from "node:util";
import type { SessionInfo, SessionSpec, TurnRequest, TurnResult } from "../../protocol/turn";
import type { Login, RuntimeInfo, WorkerSettings } from "../../protocol/worker";
import type { Adapter, StoredSessions, TurnContext } from "../harness/adapter";
import { type Children, requireFolder } from "../harness/children";
import { Gatekeeper } from "../harness/gatekeeper";
import type { SessionRequest } from "../harness/hidden-paths";
import { AppServer } from "./app-server";
import { loginOf } from "./login";
import { requireResume, resumeOf } from "./resume";
import { codexSessions } from "./stored-sessions";
import { Thread } from "./thread";
import { threadSettings } from "./thread-settings";
import { CodexTurn } from "./turn";

/** Codex through `codex app-server`. */
export class ServerAdapter implements Adapter {
  readonly stored: StoredSessions;
  private readonly threads = new Map<string, Thread>();
  private starting: Promise<AppServer> | undefined;
  private turnsRunning = 0;
  /** The user may have logged in since the server started, so it is due a restart. */
  private loginChanged = false;

  constructor(
    private readonly settings: WorkerSettings,
    private readonly children: Children,
  ) {
    this.stored = codexSessions(settings, children, () => this.server());
  }

  async start(): Promise<RuntimeInfo> {
    const server = await this.server();
    // The server starts even on a broken config, which would then fail every turn.
    await server.request("config/read", {});
    return {
      runtime: "codex",
      version: server.version,
      capabilities: {
        tools: true,
        confined: true,
        webSearch: true,
        steer: true,
        goals: true,
        scripted: false,
        terminal: true,
        copies: true,
        commands: true,
      },
    };
  }

  async checkLogin(): Promise<Login> {
    const known = await loginOf(await this.server(), this.settings).catch(() => undefined);
    if (known) return known;
    // A running server does not notice a login made since it started.
    const fresh = await AppServer.start(this.settings, this.children);
    const login = await loginOf(fresh, this.settings).finally(() => fresh.stop());
    this.loginChanged = true;
    return login;
  }

  async runTurn(request: TurnRequest, turn: TurnContext): Promise<TurnResult> {
    if (this.loginChanged && this.turnsRunning === 0) this.restart();
    this.turnsRunning++;
    try {
      const gatekeeper = new Gatekeeper(this.settings.protectedPaths, request, turn);
      const thread = await this.thread(request);
      const result = await new CodexTurn(thread, request, turn, gatekeeper).run();
      this.loginChanged ||= result.status === "failed" && result.failure.code === "logged_out";
      return result;
    } finally {
      this.turnsRunning--;
    }
  }

  async openSession(session: SessionSpec): Promise<SessionInfo> {
    requireResume(session);
    return (await this.thread({ session })).info;
  }

  async releaseSession(key: string): Promise<void> {
    await this.threads.get(key)?.close();
    this.threads.delete(key);
  }

  private restart(): void {
    this.loginChanged = false;
    this.starting = this.server()
      .then((old) => old.stop())
      .then(() => AppServer.start(this.settings, this.children));
    // The turn that follows reports a failure to start.
    this.starting.catch(() => undefined);
  }

  /** Starts the server again if it has died. Concurrent callers share one start. */
  private async server(): Promise<AppServer> {
    const { starting } = this;
    const server = await starting?.catch(() => undefined);
    if (server?.alive) return server;
    if (!this.starting || this.starting === starting) {
      this.starting = AppServer.start(this.settings, this.children);
    }
    return this.starting;
  }

  /** Codex ignores new settings for a loaded thread, so a change means loading it again. */
  private async thread(request: SessionRequest): Promise<Thread> {
    const { session } = request;
    requireFolder(session.cwd);
    const server = await this.server();
    const settings = await threadSettings(server, this.settings, request);
    const loaded = this.threads.get(session.key);
    const isSame = loaded?.server === server && loaded.id === resumeOf(session)?.threadId;
    if (isSame && isDeepStrictEqual(loaded.settings, settings)) return loaded;

    await this.releaseSession(session.key);
    const thread = await Thread.load(server, session, settings);
    this.threads.set(session.key, thread);
    return thread;
  }
}
