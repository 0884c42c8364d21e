import { rm, writeFile } from "node:fs/promises";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import * as z from "zod";
import { mayReachOut } from "../../host/access";
import type { Environment } from "../../host/paths";
import type { SessionInfo, SessionSpec, TurnRequest, TurnResult } from "../../protocol/turn";
import type { RuntimeInfo, WorkerSettings } from "../../protocol/worker";
import { type Adapter, type TurnContext, unsupported } from "../harness/adapter";
import { composePrompt } from "../harness/attachments";
import type { Children } from "../harness/children";
import { runExecTurn } from "./exec-turn";
import { commandVariables, lacksShellAndPatch, profileFor, sandboxConfig } from "./permissions";
import { requireResume, resumeOf } from "./resume";
import { NO_SUB_AGENTS, nothingOutsideTheSandbox } from "./thread-settings";

const serversSchema = z.array(z.object({ name: z.string() }));

/** Codex through one `codex exec` a turn. Enough for a conversation, and no more. */
export class ExecAdapter implements Adapter {
  constructor(
    private readonly settings: WorkerSettings,
    private readonly children: Children,
  ) {}

  async start(): Promise<RuntimeInfo> {
    // Listing features loads the config: one that stopped the app-server would stop exec too.
    await this.probe("features", "list");
    return {
      runtime: "codex exec",
      version: (await this.probe("--version")).trim().replace(/^codex\S* /, ""),
      capabilities: {
        tools: false,
        confined: false,
        webSearch: true,
        steer: false,
        goals: false,
        scripted: false,
      },
    };
  }

  /** `codex login status` knows nothing of custom providers, so only a turn can tell. */
  checkLogin(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  async runTurn(request: TurnRequest, turn: TurnContext): Promise<TurnResult> {
    const { session, resultSchema } = request;
    // A conversation offers a tool too, but can do without it.
    if (session.access === "confined" || request.goal) {
      throw unsupported(
        "Collaborations and goals need `codex app-server`, which did not start. Update Codex, then reload the agent.",
      );
    }
    if (session.access === "ask") {
      const text = "Codex's app-server did not start, so it cannot ask and works read-only.";
      turn.emit({ type: "progress", kind: "notice", text });
    }

    const { text, images } = composePrompt(request, "codex");
    const threadId = resumeOf(session)?.threadId;
    const schemaFile = join(this.settings.dataDir, `schema-${randomUUID()}.json`);
    const args = [
      ...this.settings.args,
      ...(await this.overrides(request)),
      ...(threadId ? ["exec", "resume", threadId] : ["exec"]),
      ...images.map(({ path }) => `--image=${path}`),
      ...(resultSchema ? ["--output-schema", schemaFile] : []),
      ...["--json", "--skip-git-repo-check", "-"],
    ];
    try {
      if (resultSchema) await writeFile(schemaFile, JSON.stringify(resultSchema));
      const child = await this.children.spawn(this.settings.command, args, {
        cwd: session.cwd,
        env: this.environment(session),
      });
      return await runExecTurn(child, text, request, turn, this.modelOf(session));
    } finally {
      await rm(schemaFile, { force: true });
    }
  }

  /** No process holds a session between turns, so there is nothing to open or release. */
  openSession(session: SessionSpec): Promise<SessionInfo> {
    const resume = requireResume(session);
    return Promise.resolve({ resume, sessionId: resume.threadId, ...this.modelOf(session) });
  }

  releaseSession(): Promise<void> {
    return Promise.resolve();
  }

  private modelOf({ model = this.settings.model, effort = this.settings.effort }: SessionSpec) {
    return { model, effort };
  }

  private environment(session: SessionSpec): Environment {
    // Only `codex exec` would prefer this key to the user's login.
    const isStray = this.settings.inheritedSecrets?.includes("CODEX_API_KEY");
    const lacksTools = lacksShellAndPatch({ ...session, unattended: true });
    return {
      ...(isStray && { CODEX_API_KEY: undefined }),
      ...(lacksTools && { CODEX_EXEC_SERVER_URL: "none" }),
    };
  }

  private async overrides(request: TurnRequest): Promise<string[]> {
    const { session } = request;
    const { model, effort } = this.modelOf(session);
    const config = {
      model,
      model_reasoning_effort: effort,
      model_provider: this.settings.provider,
      developer_instructions: session.instructions,
      approval_policy: "never",
      default_permissions: profileFor(session),
      ...sandboxConfig(this.settings, { ...request, session: { ...session, unattended: true } }),
      "shell_environment_policy.set": commandVariables(this.settings, session),
      ...(!mayReachOut(session) && nothingOutsideTheSandbox(await this.mcpServers())),
      ...NO_SUB_AGENTS,
      web_search: session.web ? "live" : "disabled",
      "features.goals": false,
      "features.unbounded_connection_retries": false,
    };
    return Object.entries(config)
      .filter(([, value]) => value !== undefined)
      .flatMap(([key, value]) => ["-c", `${key}=${inlineToml(value)}`]);
  }

  private async mcpServers(): Promise<string[]> {
    const listed = serversSchema.parse(JSON.parse(await this.probe("mcp", "list", "--json")));
    return listed.map(({ name }) => name);
  }

  private async probe(...args: string[]): Promise<string> {
    const { command, args: userArgs, dataDir } = this.settings;
    const run = await this.children.run(command, [...userArgs, ...args], { cwd: dataDir });
    if (run.code !== 0) throw new Error(run.stderr);
    return run.stdout;
  }
}

function inlineToml(value: unknown): string {
  if (typeof value !== "object" || value === null || Array.isArray(value))
    return JSON.stringify(value);
  const entries = Object.entries(value).map(
    ([key, inner]) => `${JSON.stringify(key)}=${inlineToml(inner)}`,
  );
  return `{${entries.join(",")}}`;
}
