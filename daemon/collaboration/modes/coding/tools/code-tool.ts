import * as z from "zod";
import type { Seat } from "../../../../protocol/collaboration";
import type { Workspace } from "../../../../repository/git/workspace";
import { Refusal } from "../../../engine/refusal";
import { isDrafting, otherSeat } from "../../../engine/state/records";
import type { DiskTool, ToolHead } from "../../../engine/tools/tool";
import { markTouched } from "../code-state";
import { type Workshop, workshopOf } from "../workshop";

/** What a tool that works on the code has to hand. */
export interface Bench {
  seat: Seat;
  workshop: Workshop;
  workspace: Workspace;
}

interface CodeTool<Input extends z.ZodType> extends ToolHead<Input> {
  act(input: z.output<Input>, bench: Bench): string | Promise<string>;
}

export function defineCodeTool<Input extends z.ZodType>(tool: CodeTool<Input>): DiskTool {
  const onDisk: DiskTool<Input> = {
    ...tool,
    async act(input, { seat, active }) {
      const workshop = workshopOf(active);
      const workspace = await workshop.workspace();
      if (tool.effect !== "reads") await markChanging(workshop, seat);
      const answer = await tool.act(input, { seat, workshop, workspace });
      if (tool.effect !== "reads") workshop.announceTreeChange(seat);
      return answer;
    },
  };
  return onDisk;
}

/** Outside drafting, what a seat changes is an experiment. */
export async function markChanging(workshop: Workshop, seat: Seat): Promise<void> {
  if (workshop.code.touched[seat]) return;
  await workshop.change((stored) => {
    markTouched(stored, seat, isDrafting(stored.run.phase) ? "commit" : "undo");
  });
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
