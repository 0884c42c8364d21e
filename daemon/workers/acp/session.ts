import type * as acp from "@agentclientprotocol/sdk";
import * as z from "zod";
import { AgentFailure } from "../../host/agent-failure";
import type { SessionInfo, SessionSpec } from "../../protocol/turn";
import type { WorkerSettings } from "../../protocol/worker";
import { unsupported } from "../harness/adapter";
import type { Children } from "../harness/children";
import { AcpConnection } from "./connection";
import { sessionLost } from "./failures";
import { SessionTools } from "./session-tools";
import type { ToolSocket } from "./tool-socket";

/** The mode in which agents ask before they act. */
const ASKING_MODE = "default";

const resumeSchema = z.object({ sessionId: z.string() });
/** From before ACP had config options. Gemini CLI still answers this way. */
const olderModelsSchema = z.object({ models: z.object({ currentModelId: z.string() }) });

/** All that is fixed when a session is opened. */
export function choicesFor(worker: WorkerSettings, session: SessionSpec) {
  const { cwd, model = worker.model, effort = worker.effort } = session;
  return { cwd, model, effort };
}

/** A session with a process to itself: few agents can let go of one in any other way. */
export class AcpSession {
  info!: SessionInfo;
  /** Whether this process has answered a prompt that held the session's instructions. */
  isInstructed = false;
  /** The agent's running total for the session, in dollars. Unknown for one that was loaded. */
  costSoFar: number | undefined;
  private options: acp.SessionConfigOption[] = [];

  static async open(
    worker: WorkerSettings,
    children: Children,
    toolSocket: ToolSocket,
    spec: SessionSpec,
  ) {
    const resumedId = resumeSchema.safeParse(spec.resume).data?.sessionId;
    if (spec.resume !== undefined && !resumedId) throw sessionLost(worker, "it is not its own");

    const connection = await AcpConnection.start(worker, children, spec.cwd);
    const tools = new SessionTools(spec.tools);
    const session = new AcpSession(worker, connection, tools, choicesFor(worker, spec));
    await connection.stopOnFailure(async () => {
      const servers = await tools.offer(toolSocket);
      void connection.ended.then(() => tools.withdraw());
      await session.begin(resumedId, servers);
    });
    return session;
  }

  private constructor(
    private readonly worker: WorkerSettings,
    readonly connection: AcpConnection,
    readonly tools: SessionTools,
    readonly choices: ReturnType<typeof choicesFor>,
  ) {}

  get alive(): boolean {
    return this.connection.alive;
  }

  stop(): Promise<void> {
    return this.connection.stop();
  }

  private async begin(resumedId: string | undefined, mcpServers: acp.McpServer[]): Promise<void> {
    const place: acp.NewSessionRequest = { cwd: this.choices.cwd, mcpServers };
    const opened = resumedId
      ? await this.load({ ...place, sessionId: resumedId })
      : await this.connection.ask((agent) => agent.request("session/new", place));
    const { sessionId, modes } = opened;
    this.options = opened.configOptions ?? [];
    if (!resumedId) this.costSoFar = 0;

    // An agent that is set up to approve its own actions would never put them to the access level.
    const canAsk = modes?.availableModes.some(({ id }) => id === ASKING_MODE);
    if (canAsk && modes?.currentModeId !== ASKING_MODE) {
      const mode = { sessionId, modeId: ASKING_MODE };
      await this.connection.ask((agent) => agent.request("session/set_mode", mode));
    }
    const model = await this.chooseModel(opened);
    const effort = await this.choose(sessionId, "thought_level", "effort");
    this.info = { resume: { sessionId }, sessionId, model, effort };
  }

  private async load(request: acp.LoadSessionRequest): Promise<acp.NewSessionResponse> {
    if (!this.connection.greeting.agentCapabilities?.loadSession) {
      throw sessionLost(this.worker, "it cannot load sessions");
    }
    try {
      const loaded = await this.connection.ask((agent) => agent.request("session/load", request));
      return { ...loaded, sessionId: request.sessionId };
    } catch (error) {
      // ACP has no agreed code for a session that is gone.
      const isRefusal = error instanceof AgentFailure && error.failure.code === "model_error";
      throw isRefusal ? sessionLost(this.worker, error.message) : error;
    }
  }

  private async chooseModel(opened: acp.NewSessionResponse): Promise<string | undefined> {
    const { sessionId } = opened;
    const older = olderModelsSchema.safeParse(opened).data?.models;
    if (!older || this.option("model")) return this.choose(sessionId, "model", "model");

    const { model: modelId = older.currentModelId } = this.choices;
    if (modelId !== older.currentModelId) {
      await this.connection.ask((agent) =>
        agent.request("session/set_model", { sessionId, modelId }),
      );
    }
    return modelId;
  }

  /** Applies the user's choice, if there is one, and resolves to the value in force. */
  private async choose(sessionId: string, category: string, setting: "model" | "effort") {
    const { agent: name } = this.worker;
    const option = this.option(category);
    const value = this.choices[setting];
    if (value === undefined || value === option?.currentValue) return option?.currentValue;
    if (!option) {
      throw unsupported(
        `${name} offers no choice of ${setting} over ACP. Leave "${setting}" out, and use the program's own settings or "args".`,
      );
    }
    const offered = option.options
      .flatMap((entry) => ("options" in entry ? entry.options : [entry]))
      .map((entry) => entry.value);
    if (!offered.includes(value)) {
      throw unsupported(
        `${name} has no ${setting} "${value}". Choose one of: ${offered.join(", ")}.`,
      );
    }
    const change: acp.SetSessionConfigOptionRequest = { sessionId, configId: option.id, value };
    const changed = await this.connection.ask((agent) =>
      agent.request("session/set_config_option", change),
    );
    this.options = changed.configOptions;
    return value;
  }

  private option(category: string) {
    return this.options
      .filter((option) => option.type === "select")
      .find((option) => option.category === category);
  }
}
