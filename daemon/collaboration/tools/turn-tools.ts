import { BridgeError, messageOf } from "../../protocol/errors";
import type { ToolResult } from "../../protocol/turn";
import { readTools } from "../coding/tools/read-tools";
import { TurnCommands } from "../coding/tools/turn-commands";
import type { Site } from "../site";
import { Refusal } from "../refusal";
import type { BrowseTool } from "./browse-tools";
import { reviewSubmit } from "./review-tool";
import { type Caller, nextOffsetOf } from "./tool";
import { admit, runTool } from "./toolbox";

/** Answers the tool calls of one turn. */
export class TurnTools {
  private readonly commands: TurnCommands;
  private readonly inFlight = new Set<Promise<unknown>>();

  constructor(
    private readonly site: Site,
    private readonly caller: Caller,
  ) {
    this.commands = new TurnCommands(site, caller.seat);
  }

  async call(name: string, args: unknown): Promise<ToolResult> {
    // A second verdict ends the first even if it is refused: the reviewer has had second thoughts.
    const withdraws = name === reviewSubmit.name && this.caller.review !== null;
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
    await this.commands.close();
    await Promise.allSettled(this.inFlight);
  }

  private async answer(name: string, args: unknown): Promise<string> {
    const { site, caller, commands } = this;
    const { tool, input } = admit(site.board, caller, name, args);
    if ("run" in tool) return site.change((board) => runTool(board, caller, tool, input));
    if ("browse" in tool) return this.browse(tool, input as Record<string, unknown>);
    const { seat } = caller;
    const answer = await tool.act(input, {
      seat,
      site,
      commands,
      workspace: await site.workspace(),
    });
    if (!readTools.includes(tool)) site.announceTreeChange(seat);
    return answer;
  }

  private async browse(tool: BrowseTool, input: Record<string, unknown>): Promise<string> {
    const { seat, turnId, snapshotFiles: files } = this.caller;
    if (!files) throw new Refusal("This run has no repository.");
    const answer = await tool.browse(input, files);
    const opened = tool.opens?.(input);
    if (opened !== undefined) {
      const call = { seat, turnId, kind: "read", target: files.plainPath(opened) } as const;
      await this.site.change((board) => board.add("research", { ...call, at: board.now() }));
    }
    return answer;
  }

  private explain(name: string, error: unknown): string {
    if (error instanceof Refusal || error instanceof BridgeError) return error.message;
    const fields = { collaboration: this.site.id, tool: name, err: error };
    this.site.context.log.error(fields, "a tool failed");
    return `${name} failed: ${messageOf(error)}`;
  }
}
