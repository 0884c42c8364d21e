import * as z from "zod";
import type { Seat } from "../../../../protocol/collaboration";
import type { Workspace } from "../../../../repository/git/workspace";
import { Refusal } from "../../../engine/refusal";
import { otherSeat } from "../../../engine/state/records";
import type { DiskTool, ToolHead, TurnInHand } from "../../../engine/tools/tool";
import { type Workshop, workshopOf } from "../workshop";
import { TurnCommands } from "./turn-commands";

/** What a tool that works on the code has to hand. */
export interface Bench {
  seat: Seat;
  workshop: Workshop;
  workspace: Workspace;
  commands: TurnCommands;
}

interface CodeTool<Input extends z.ZodType> extends ToolHead<Input> {
  act(input: z.output<Input>, bench: Bench): string | Promise<string>;
}

const commandsByTurn = new WeakMap<TurnInHand, TurnCommands>();

export function defineCodeTool<Input extends z.ZodType>(tool: CodeTool<Input>): DiskTool {
  const onDisk: DiskTool<Input> = {
    ...tool,
    async act(input, turn) {
      const { seat } = turn;
      const workshop = workshopOf(turn.active);
      const commands = commandsByTurn.get(turn) ?? new TurnCommands(workshop, turn);
      commandsByTurn.set(turn, commands);
      const workspace = await workshop.workspace();
      const answer = await tool.act(input, { seat, workshop, commands, workspace });
      if (tool.effect !== "reads") workshop.announceTreeChange(seat);
      return answer;
    },
  };
  return onDisk;
}

export const whichTree = z.enum(["mine", "peer"]).default("mine").describe("Whose worktree.");

export function treeToRead({ seat, workshop, workspace }: Bench, which: "mine" | "peer") {
  if (which === "mine") return workspace.trees[seat];
  const { phase } = workshop.stored.run;
  if (phase === "analysis" || phase === "review") {
    throw new Refusal(
      `Your peer's worktree is sealed during the ${phase}. Yours has the same code.`,
    );
  }
  return workspace.trees[otherSeat(seat)];
}
