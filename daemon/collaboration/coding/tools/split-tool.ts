import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { Refusal } from "../../refusal";
import { recordDecision } from "../../state/ledger";
import { defineTool, text } from "../../tools/tool";
import { codeOf, updateCode } from "../code-state";
import { confinedPath, isWithin } from "../files/paths";

const share = z.array(text(500)).max(100).describe("Files and folders, not globs.");

export const workSplit = defineTool({
  name: "work_split",
  description:
    "Have both seats write the first draft at the same time, each with files of its own. Files that neither list names are shared, and may conflict. Two empty lists undo a split.",
  phases: ["scope", "exchange"],
  input: z.strictObject({ initiator: share, peer: share }),
  run(input, board, { seat }) {
    const plain = (paths: string[]) => paths.map((given) => confinedPath("/worktree", given));
    const [initiator, peer] = [plain(input.initiator), plain(input.peer)];
    if ((initiator.length === 0) !== (peer.length === 0)) {
      throw new Refusal("Name files for both seats. If one should do it all, do not split.");
    }
    const overlap = initiator.find((one) =>
      peer.some((other) => isWithin(one, other) || isWithin(other, one)),
    );
    if (overlap !== undefined)
      throw new Refusal(`Both seats would have "${overlap}". Give it to one.`);

    const split = initiator.length > 0 ? { initiator, peer } : null;
    if (isDeepStrictEqual(split, codeOf(board).split)) return "That is how it stands already.";
    const decision = split
      ? `split the work: the initiator has ${initiator.join(", ")}; the peer has ${peer.join(", ")}`
      : "undid the split of the work";
    updateCode(board, { split });
    recordDecision(board, seat, null, decision);
    board.report("scope", seat, null, decision);
    return "Recorded.";
  },
});
