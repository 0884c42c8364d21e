import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Agents, RunningTurn } from "../../agents/agents";
import { messageOf } from "../../host/errors";
import { removeFolder } from "../../host/remove-folder";
import type { Opinion, OpinionRequest } from "../../protocol/opinion-api";
import type { TurnEvent, TurnResult } from "../../protocol/turn";
import { checkOutSnapshot } from "../../repository/snapshots/checkout";
import type { Context } from "../engine/context";
import { OPINION_INSTRUCTIONS, opinionPrompt } from "./prompt";
import { NO_TOOLS, readingTools } from "./tools";
import type { Workspace } from "./workspace";

export type OpinionContext = Pick<Context, "config" | "paths" | "clock" | "log" | "newId"> & {
  agents: Agents;
};

export const CUT_OFF = "The daemon stopped before the agent had answered.";

export function snapshotsDir({ stateDir }: Context["paths"]): string {
  return join(stateDir, "snapshots", "opinions");
}

/** The one turn of an opinion, in a session and on a snapshot that end with it. */
export class OpinionTurn {
  private running: RunningTurn | undefined;
  private isInterrupted = false;

  constructor(
    private readonly context: OpinionContext,
    /** As it stands now. */
    public opinion: Opinion,
  ) {}

  /** Resolves to the opinion as it ended. */
  async run(request: OpinionRequest, workspace: Workspace): Promise<Opinion> {
    const { agents, paths, newId } = this.context;
    const turnId = newId();
    const key = `opinion-${turnId}`;
    const dir = join(snapshotsDir(paths), turnId);
    const ending = await this.takeTurn(request, workspace, { turnId, key, dir }).then(
      endingOf,
      (error: unknown) => failure(messageOf(error)),
    );
    await agents.releaseSession(this.opinion.agent, key);
    await removeFolder(dir);
    return { ...this.opinion, progress: null, ...ending };
  }

  interrupt(): void {
    this.isInterrupted = true;
    this.running?.interrupt();
  }

  private async takeTurn(
    request: OpinionRequest,
    workspace: Workspace,
    { turnId, key, dir }: { turnId: string; key: string; dir: string },
  ): Promise<TurnResult> {
    const { agents, config, paths } = this.context;
    const { work } = workspace;
    const tools = work
      ? readingTools(work, await checkOutSnapshot(dir, work.store, work.commit))
      : NO_TOOLS;
    // Empty, so that a runtime finds no project instructions or settings there.
    const cwd = join(paths.stateDir, "seat");
    await mkdir(cwd, { recursive: true });
    if (this.isInterrupted) return { status: "interrupted" };

    this.running = agents.executeTurn(
      {
        agent: this.opinion.agent,
        turnId,
        prompt: opinionPrompt(request, workspace),
        timeoutMs: config.current().sessions.agent_timeout_ms,
        session: {
          key,
          cwd,
          access: "confined",
          web: false,
          instructions: OPINION_INSTRUCTIONS,
          tools: tools.specs,
          model: request.model,
          effort: request.effort,
        },
      },
      { onEvent: (event) => this.note(event), callTool: (name, args) => tools.call(name, args) },
    );
    return this.running.result;
  }

  private note(event: TurnEvent): void {
    const change = (fields: Partial<Opinion>) => (this.opinion = { ...this.opinion, ...fields });
    if (event.type === "session") change({ model: event.session.model ?? null });
    if (event.type === "usage") change({ usage: event.usage });
    if (event.type === "progress" && event.kind === "tool") change({ progress: event.text });
  }
}

function endingOf(result: TurnResult): Partial<Opinion> {
  if (result.status === "interrupted") return failure(CUT_OFF);
  if (result.status === "failed") return failure(result.failure.message);
  if (result.text.trim() === "") return failure("The agent ended its turn without an answer.");
  return { status: "answered", answer: result.text };
}

export function failure(problem: string) {
  return { status: "failed", problem } as const;
}
