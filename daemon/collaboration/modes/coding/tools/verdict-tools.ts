// In a short run a verdict names the seat's files as they are at that moment.
import * as z from "zod";
import { authorsVerdict, challengersVerdict } from "../../../engine/tools/short-tools";
import { defineTool, type TurnInHand } from "../../../engine/tools/tool";
import type { Work } from "../../../engine/tools/turn-jobs";
import { workshopOf } from "../workshop";

function treeOfSeat({ active, seat }: TurnInHand): Work<string> {
  return {
    async work() {
      const { trees, repository } = await workshopOf(active).workspace();
      return repository.git.treeOf((await trees[seat].snapshot()).commit);
    },
  };
}

const author = defineTool({ ...authorsVerdict, lookFirst: (_input, turn) => treeOfSeat(turn) });

const challenger = defineTool({
  ...challengersVerdict,
  input: challengersVerdict.input.extend({
    keep_edits: z
      .boolean()
      .default(false)
      .describe("All that you changed in your worktree joins the change. Otherwise it is undone."),
  }),
  lookFirst: ({ keep_edits: keepsEdits }, turn) => (keepsEdits ? treeOfSeat(turn) : undefined),
});

export const codeVerdicts = { author, challenger };
