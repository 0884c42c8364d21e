import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { confinedPath, isWithin } from "../../../../repository/files/paths";
import { Refusal } from "../../../engine/refusal";
import { recordDecision } from "../../../engine/state/ledger";
import { defineTool, text } from "../../../engine/tools/tool";
import { codeOf, updateCode } from "../code-state";

const share = z.array(text(500)).max(100).describe("Files and folders, not globs.");

export const workSplit = defineTool({
  name: "work_split",
  description:
    "Have both seats write the first draft at the same time, each with files of its own. Files that neither list names are shared, and may conflict. Two empty lists undo a split.",
  phases: ["scope", "exchange"],
  input: z.strictObject({ initiator: share, peer: share }),
  run(input, stored, { seat }) {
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
    if (isDeepStrictEqual(split, codeOf(stored).split)) return "That is how it stands already.";
    const decision = split
      ? `split the work: the initiator has ${initiator.join(", ")}; the peer has ${peer.join(", ")}`
      : "undid the split of the work";
    updateCode(stored, { split });
    recordDecision(stored, seat, null, decision);
    stored.report("scope", seat, null, decision);
    return "Recorded.";
  },
});
