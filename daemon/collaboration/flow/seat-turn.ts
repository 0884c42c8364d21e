import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { RunningTurn, TurnOrder } from "../../agents/agents";
import type { Seat } from "../../protocol/collaboration";
import { messageOf } from "../../protocol/errors";
import type { ToolResult, TurnEvent } from "../../protocol/turn";
import { type Context, exportDir } from "../context";
import { SESSION_INSTRUCTIONS } from "../prompts/instructions";
import { Refusal } from "../refusal";
import type { Boards } from "../state/boards";
import type { Caller } from "../tools/tool";
import { runTool, toolSpecs } from "../tools/toolbox";
import type { PlannedTurn } from "./plan";
import { endTurn } from "./turn-ending";
import { isRecorded, recordEvent } from "./turn-events";

export function sessionKey(id: string, seat: Seat): string {
  return `collaboration-${id}-${seat}`;
}

/** One seat's turn in flight: it carries the agent's events and tool calls into the store. */
export class SeatTurn {
  readonly step: number;
  /** Resolves once the turn's ending is on disk. */
  readonly ended: Promise<void>;
  private readonly caller: Caller;
  private running: RunningTurn | undefined;

  constructor(
    private readonly context: Context,
    private readonly boards: Boards,
    private readonly id: string,
    private readonly planned: PlannedTurn,
  ) {
    const { seat, id: turnId, step, candidateId } = planned.record;
    const dir = exportDir(context, id);
    this.step = step;
    this.caller = { seat, turnId, step, candidateId, dir, review: null, sentMessage: false };
    this.ended = this.run();
  }

  interrupt(): void {
    this.running?.interrupt();
  }

  private async run(): Promise<void> {
    const { seat, phase, id: turnId } = this.planned.record;
    const fields = { collaboration: this.id, seat, phase, turn: turnId };
    this.context.log.info(fields, "turn started");
    this.running = this.context.agents.executeTurn(this.order(), {
      onEvent: (event) => this.onEvent(event),
      callTool: (name, args) => this.callTool(name, args),
    });
    const result = await this.running.result;
    const failure = result.status === "failed" ? result.failure : undefined;
    this.context.log.info({ ...fields, failure }, `turn ${result.status}`);
    await this.boards.change(this.id, (board) => endTurn(board, this.planned, this.caller, result));
  }

  private order(): TurnOrder {
    const { seat, id: turnId } = this.planned.record;
    const board = this.boards.read(this.id);
    const { agent, resume, requestedModel, requestedEffort } = board.seats()[seat];
    const { budget, spent } = board.run;
    const turnLimitMs = this.context.config.current().sessions.agent_timeout_ms;

    // Empty, so that a runtime finds no project instructions or settings there.
    const cwd = join(this.context.paths.stateDir, "seat");
    mkdirSync(cwd, { recursive: true });
    return {
      agent,
      turnId,
      prompt: this.planned.prompt.text,
      timeoutMs: Math.min(turnLimitMs, budget.timeMs - spent.timeMs),
      session: {
        key: sessionKey(this.id, seat),
        cwd,
        access: "confined",
        web: true,
        instructions: SESSION_INSTRUCTIONS,
        tools: toolSpecs(),
        model: requestedModel ?? undefined,
        effort: requestedEffort ?? undefined,
        resume: resume ?? undefined,
      },
    };
  }

  private onEvent(event: TurnEvent): void {
    const { record } = this.planned;
    if (event.type === "text" || event.type === "text_discarded" || event.type === "progress") {
      const payload = { type: "stream", seat: record.seat, turnId: record.id, event } as const;
      this.context.events.broadcast({ topic: "collaboration", subject: this.id, payload });
    }
    if (!isRecorded(event)) return;

    this.boards
      .change(this.id, (board) => {
        recordEvent(board, record, event);
        return board.run.spent.tokens > board.run.budget.tokens;
      })
      .then((isOverBudget) => {
        if (isOverBudget) this.interrupt();
      })
      .catch((error: unknown) => {
        this.context.log.error({ collaboration: this.id, err: error }, "could not store an event");
      });
  }

  private async callTool(name: string, args: unknown): Promise<ToolResult> {
    try {
      const text = await this.boards.change(this.id, (board) =>
        runTool(board, this.caller, name, args),
      );
      return { text, isError: false };
    } catch (error) {
      if (error instanceof Refusal) return { text: error.message, isError: true };
      this.context.log.error({ collaboration: this.id, tool: name, err: error }, "a tool failed");
      return { text: `${name} failed and changed nothing: ${messageOf(error)}`, isError: true };
    }
  }
}
