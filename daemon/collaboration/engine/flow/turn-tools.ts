import { NO_LIVE_TURN } from "../../../agents/turn";
import { messageOf } from "../../../host/errors";
import { BridgeError } from "../../../protocol/errors";
import type { ToolResult } from "../../../protocol/turn";
import type { ActiveRun } from "../active-run";
import { Refusal } from "../refusal";
import type { BrowseTool } from "../tools/browse-tools";
import { type Caller, nextOffsetOf, type Tool, type TurnInHand } from "../tools/tool";
import { admit, runTool } from "../tools/toolbox";
import { TurnJobs } from "../tools/turn-jobs";

const SUBMITS = ["analysis_submit", "draft_submit", "review_submit"];

/** Answers the tool calls of one turn. */
export class TurnTools {
  private readonly turn: TurnInHand;
  private readonly inFlight = new Set<Promise<unknown>>();
  /** A change that waits for work on a long text must not be overtaken by the next call. */
  private recording: Promise<unknown> | undefined;
  private isClosed = false;

  constructor(
    private readonly active: ActiveRun,
    private readonly caller: Caller,
  ) {
    this.turn = { active, seat: caller.seat, jobs: new TurnJobs() };
  }

  async call(name: string, args: unknown): Promise<ToolResult> {
    while (this.recording) await this.recording;
    if (this.isClosed) return NO_LIVE_TURN;
    // A second verdict ends the first even if it is refused: the seat has had second thoughts.
    const withdraws = SUBMITS.includes(name) && this.caller.review !== null;
    if (withdraws) this.caller.review = null;

    const answer = this.answer(name, args);
    this.inFlight.add(answer);
    try {
      const text = await answer;
      return { text, isError: false, nextOffset: nextOffsetOf(text) };
    } catch (error) {
      const note = withdraws ? "\nYour earlier verdict is withdrawn, so you have none now." : "";
      return { text: this.explain(name, error) + note, isError: true };
    } finally {
      this.inFlight.delete(answer);
    }
  }

  /** Resolves once nothing that this turn began can still change a file. */
  async close(): Promise<void> {
    while (this.recording) await this.recording;
    this.isClosed = true;
    await Promise.allSettled([this.turn.jobs.close(), ...this.inFlight]);
  }

  private async answer(name: string, args: unknown): Promise<string> {
    const { active, caller } = this;
    const { tool, input } = admit(active.stored, caller, name, args);
    if ("run" in tool) return this.record(tool, input);
    if ("browse" in tool) return this.browse(tool, input as Record<string, unknown>);
    return tool.act(input, this.turn);
  }

  private record(tool: Tool, input: unknown): Promise<string> {
    const { turn } = this;
    if (SUBMITS.includes(tool.name)) turn.jobs.requireAllRecorded();
    const store = (found?: unknown) => this.store(tool, { input, found });
    const look = tool.lookFirst?.(input, turn);
    if (!look) return store();
    return turn.jobs.run({
      ...look,
      records: true,
      work: (signal) => look.work(signal).then(store),
    });
  }

  private store(tool: Tool, given: { input: unknown; found: unknown }): Promise<string> {
    const { active, caller } = this;
    const result = active.change((stored) => {
      const { savedVersions, review } = caller;
      try {
        return runTool(stored, caller, tool, given);
      } catch (error) {
        // Undone with the transaction, which may be run again.
        Object.assign(caller, { savedVersions, review });
        throw error;
      }
    });
    const recording = Promise.allSettled([this.recording, result]).then(() => {
      if (this.recording === recording) this.recording = undefined;
    });
    this.recording = recording;
    return result;
  }

  private async browse(tool: BrowseTool, input: Record<string, unknown>): Promise<string> {
    const { seat, turnId, snapshotFiles: files } = this.caller;
    if (!files) throw new Refusal("This run has no repository.");
    const answer = await tool.browse(input, files);
    const opened = tool.opens?.(input);
    if (opened !== undefined) {
      const call = { seat, turnId, kind: "read", target: files.plainPath(opened) } as const;
      await this.active.change((stored) => stored.add("research", { ...call, at: stored.now() }));
    }
    return answer;
  }

  private explain(name: string, error: unknown): string {
    if (error instanceof Refusal || error instanceof BridgeError) return error.message;
    const fields = { collaboration: this.active.id, tool: name, err: error };
    this.active.context.log.error(fields, "a tool failed");
    return `${name} failed: ${messageOf(error)}`;
  }
}
