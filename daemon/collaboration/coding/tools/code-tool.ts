import { z } from "zod";
import type { Seat } from "../../../protocol/collaboration";
import { Refusal } from "../../refusal";
import { otherSeat } from "../../state/records";
import type { ToolHead } from "../../tools/tool";
import type { Workspace } from "../git/workspace";
import type { Site } from "../../site";
import type { TurnCommands } from "./turn-commands";

/** What a tool that works on the code has to hand. */
export interface Bench {
  seat: Seat;
  site: Site;
  workspace: Workspace;
  commands: TurnCommands;
}

/** Unlike the other tools, it works on the disk and not in a transaction. */
export interface CodeTool<Input extends z.ZodType = z.ZodType> extends ToolHead<Input> {
  act(input: z.output<Input>, bench: Bench): string | Promise<string>;
}

export function defineCodeTool<Input extends z.ZodType>(tool: CodeTool<Input>): CodeTool {
  return tool;
}

export const whichTree = z.enum(["mine", "peer"]).default("mine").describe("Whose worktree.");

export function treeToRead({ seat, site, workspace }: Bench, which: "mine" | "peer") {
  if (which === "mine") return workspace.trees[seat];
  const { phase } = site.board.run;
  if (phase === "analysis" || phase === "review") {
    throw new Refusal(
      `Your peer's worktree is sealed during the ${phase}. Yours has the same code.`,
    );
  }
  return workspace.trees[otherSeat(seat)];
}
