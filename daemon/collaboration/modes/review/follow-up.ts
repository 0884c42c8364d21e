import { stands } from "../../../present/review-wording";
import type { LedgerItem, Scope } from "../../../protocol/collaboration";
import { invalidInput, option, wording } from "../../../protocol/errors";
import type { FollowUp } from "../../engine/mode";
import type { StartRequest } from "../../engine/start/request";
import { findById, idsOf } from "../../engine/state/ledger";
import type { State } from "../../engine/state/records";
import { findingsAsTheyStand } from "./dismissal";

const FIX_SCOPE: Scope = {
  questions: ["Is each of the findings from the review fixed at its cause?"],
  sections: [],
  criteria: [
    "Each fix has a test that fails without it, where one is possible.",
    "Nothing else changes.",
  ],
};

/** A review is followed up by a coding run that fixes its findings. */
export const fixingFindings: FollowUp = {
  mode: "collaborative_coding",
  inheritRequest: (request, earlier) => ({
    base: earlier.snapshot?.commit,
    ...request,
    goal: request.goal ?? fixingGoal(request, earlier),
  }),
  inheritRecord(stored, request, earlier) {
    stored.update({ scope: FIX_SCOPE });
    for (const item of chosenFindings(request, earlier)) stored.add("ledger", item);
  },
};

function chosenFindings({ findings: ids }: StartRequest, earlier: State): LedgerItem[] {
  const { ledger, run } = earlier;
  const listed = findingsAsTheyStand(earlier);
  const chosen = ids ?? listed.filter(stands).map(({ id }) => id);
  const items = chosen.map((id) => {
    const finding = findById(listed, id);
    const item = finding && findById(ledger, finding.item);
    if (item) return { ...item, id: finding.id, responses: [] };
    throw invalidInput(
      `Review ${run.id} has no finding "${id}". It lists: ${idsOf(listed) || "none"}.`,
    );
  });
  return [...new Map(items.map((item) => [item.id, item])).values()];
}

function fixingGoal(request: StartRequest, earlier: State): string {
  const ids = idsOf(chosenFindings(request, earlier));
  if (ids) return `Fix the findings ${ids} of review ${earlier.run.id}.`;
  throw invalidInput(
    wording`Review ${earlier.run.id} has no finding that both agents stand behind. Choose disputed ones with ${option("findings")}, or give a goal.`,
  );
}
