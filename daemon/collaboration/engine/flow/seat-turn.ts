import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { RunningTurn, TurnOrder } from "../../../agents/agents";
import { Preview } from "../../../agents/preview";
import type { Seat } from "../../../protocol/collaboration";
import type { TurnEvent, TurnResult } from "../../../protocol/turn";
import type { ActiveRun } from "../active-run";
import { exportDir } from "../context";
import { sessionInstructions } from "../prompts/instructions";
import { imageAttachments } from "../sources";
import type { Caller } from "../tools/tool";
import { toolSpecs } from "../tools/toolbox";
import { toolCallInWords } from "../tools/wording";
import type { PlannedTurn } from "./plan";
import { endTurn } from "./turn-ending";
import { isRecorded, recordEvent } from "./turn-events";
import { TurnTools } from "./turn-tools";

const STREAMED: TurnEvent["type"][] = ["text", "text_discarded", "progress", "research"];
const MAX_PROSE_CHARS = 50_000;

export function sessionKey(id: string, seat: Seat): string {
  return `collaboration-${id}-${seat}`;
}

/** One seat's turn in flight: it carries the agent's events and tool calls into the store. */
export class SeatTurn {
  readonly step: number;
  /** Resolves once the turn's ending is on disk. */
  readonly ended: Promise<void>;
  private readonly caller: Caller;
  readonly preview: Preview;
  private running: RunningTurn | undefined;

  constructor(
    private readonly active: ActiveRun,
    private readonly planned: PlannedTurn,
  ) {
    const { seat, id: turnId, step, candidateId } = planned.record;
    const dir = exportDir(active.context, active.id);
    this.step = step;
    this.preview = new Preview(turnId);
    this.caller = {
      seat,
      turnId,
      step,
      candidateId,
      dir,
      snapshotFiles: active.snapshotFiles,
      shown: new Set(planned.prompt.newsKeys),
      review: null,
      sentMessage: false,
      savedVersions: 0,
    };
    this.ended = this.run();
  }

  interrupt(): void {
    this.running?.interrupt();
  }

  private async run(): Promise<void> {
    const { seat, phase, id: turnId } = this.planned.record;
    const { log, agents } = this.active.context;
    const tools = new TurnTools(this.active, this.caller);
    const fields = { collaboration: this.active.id, seat, phase, turn: turnId };
    log.info(fields, "turn started");
    const order = this.order();
    // A runtime names only the tool. The call itself says which file or command it is about.
    const namesOurTool = (event: TurnEvent) =>
      event.type === "progress" &&
      event.kind === "tool" &&
      order.session.tools.some(({ name }) => event.text.includes(name));
    this.running = agents.executeTurn(order, {
      onEvent: (event) => {
        if (!namesOurTool(event)) this.onEvent(event);
      },
      callTool: (name, args) => {
        this.onEvent({ type: "progress", kind: "tool", text: toolCallInWords(name, args) });
        return tools.call(name, args);
      },
    });
    const result = await this.running.result;
    await tools.close();
    const failure = result.status === "failed" ? result.failure : undefined;
    log.info({ ...fields, failure }, `turn ${result.status}`);
    await this.active.change((stored) => {
      stored.change("turns", { id: turnId }, { prose: this.proseOf(result) });
      endTurn(stored, this.planned, this.caller, result);
    });
  }

  private proseOf(result: TurnResult): string | undefined {
    const text = (result.status === "completed" ? result.text : this.preview.view().text).trim();
    if (text.length > MAX_PROSE_CHARS) return `…${text.slice(-MAX_PROSE_CHARS)}`;
    return text || undefined;
  }

  private order(): TurnOrder {
    const { seat, id: turnId } = this.planned.record;
    const { stored, context, id } = this.active;
    const { agent, resume, requestedModel, requestedEffort, seen } = stored.seats()[seat];
    const { mode, run } = stored;
    const { budget, spent, web } = run;
    const turnLimitMs = mode.timeLimits(context.config.current().sessions).turnMs;

    // Empty, so that a runtime finds no project instructions or settings there.
    const cwd = join(context.paths.stateDir, "seat");
    mkdirSync(cwd, { recursive: true });
    return {
      agent,
      turnId,
      prompt: this.planned.prompt.text,
      // A session that has completed no turn has seen nothing.
      attachments: seen.length === 0 ? imageAttachments(this.caller.dir, run.sources) : [],
      timeoutMs: Math.min(turnLimitMs, budget.timeMs - spent.timeMs),
      session: {
        key: sessionKey(id, seat),
        cwd,
        access: "confined",
        web,
        instructions: [sessionInstructions(run), mode.instructions].filter(Boolean).join("\n\n"),
        tools: toolSpecs(stored.state, seat),
        model: requestedModel ?? undefined,
        effort: requestedEffort ?? undefined,
        resume: resume ?? undefined,
      },
    };
  }

  private onEvent(event: TurnEvent): void {
    const { record } = this.planned;
    const { context, id } = this.active;
    if (STREAMED.includes(event.type)) {
      this.preview.add(event);
      this.active.announce({ type: "stream", seat: record.seat, turnId: record.id, event });
    }
    if (!isRecorded(event)) return;

    this.active
      .change((stored) => {
        recordEvent(stored, record, event);
        return stored.run.spent.tokens > stored.run.budget.tokens;
      })
      .then((isOverBudget) => {
        if (isOverBudget) this.interrupt();
      })
      .catch((error: unknown) => {
        context.log.error({ collaboration: id, err: error }, "could not store an event");
      });
  }
}
