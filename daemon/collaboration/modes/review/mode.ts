import { usualTimeLimits } from "../../engine/flow/budget";
import { beginStep } from "../../engine/flow/steps";
import type { ModeDefinition } from "../../engine/mode";
import { analysisAssignment, owedToGate } from "../../engine/prompts/duties";
import { SEATS } from "../../engine/state/records";
import { browseTools } from "../../engine/tools/browse-tools";
import { commonTools } from "../../engine/tools/toolbox";
import { captureForReview } from "./capture";
import { listChecks } from "./checks";
import { codeFindingsOf, REVIEW_SCOPE } from "./findings";
import { advanceList, listOf } from "./flow";
import { fixingFindings } from "./follow-up";
import { findingTools } from "./tools";

/** What the seats of a review are asked to do. */
const REVIEW_TASKS = {
  analyse:
    "Examine the change on your own. Your peer is doing the same, and neither of you sees the other's findings until both are in. Read the changed files whole, and their callers. Record each real fault with finding_add: what goes wrong, and for which input. Finding nothing is a valid result, so do not pad the list. In your analysis, say briefly what you examined and what you could not.",
  exchange:
    "Try to refute each of your peer's findings: read the code, and look for the guard, the caller or the test that makes it harmless. Agree only if you could not, and lower the severity if it is overstated. Where you both found the same fault, agree with your peer's and withdraw your own, unless your peer has withdrawn theirs. If a review has asked for a change to the list, make it with finding_add, finding_withdraw or finding_judge, or object with item_respond.",
  firstReview:
    "You are approving the list, not the code. Does it state your position on each finding, with the right severity? Is anything listed twice, or missing? A finding of yours that your peer disputes is no reason to refuse: it stays listed as disputed. An empty list is valid.",
};

export const review: ModeDefinition = {
  ownOptions: ["uncommitted"],
  needsRepository: true,
  defaultGoal: "Review this change.",
  citesEvidence: false,
  timeLimits: usualTimeLimits,
  prepare: async (context, { repository = "", base, uncommitted }) => ({
    snapshot: await captureForReview(context, { repository, base, uncommitted }),
  }),
  begin(stored) {
    stored.update({ scope: REVIEW_SCOPE });
    beginStep(stored, "analysis", SEATS);
  },
  followUp: fixingFindings,

  advance: advanceList,
  revisionPhase: "exchange",

  tools: () => [...commonTools, ...findingTools, ...browseTools],
  assignment(state, seat) {
    if (state.run.phase === "analysis") return analysisAssignment(REVIEW_TASKS.analyse);
    const ending = "Settle all that you owe, then end your turn.";
    return { task: REVIEW_TASKS.exchange, owed: owedToGate(state, seat), ending };
  },
  firstReview: REVIEW_TASKS.firstReview,
  // Both seats make the list, so each has a turn at what blocks it.
  needsTurn: ({ kind, blocking, status, responses }) =>
    kind === "finding" && blocking && status === "open" && responses.length === 0,

  contentChecks: listChecks,
  detail: ({ ledger }) => ({ findings: codeFindingsOf(ledger) }),
  exports: ({ ledger }) => ({ "findings.json": codeFindingsOf(ledger) }),
  workSoFar: listOf,
};
