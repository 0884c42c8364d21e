import { usualTimeLimits } from "../../engine/flow/budget";
import { beginStep } from "../../engine/flow/steps";
import type { ModeDefinition } from "../../engine/mode";
import { analysisAssignment, owedToGate } from "../../engine/prompts/duties";
import { snapshotTools } from "../../engine/snapshot/tools";
import { findById } from "../../engine/state/ledger";
import { SEATS } from "../../engine/state/records";
import { forShortRuns, shortTools } from "../../engine/tools/short-tools";
import { commonTools } from "../../engine/tools/toolbox";
import { captureForReview } from "./capture";
import { carriedNews, listCarried } from "./carried";
import { reviewCaveats } from "./caveats";
import { listChecks } from "./checks";
import { dismissalNews, findingsAsTheyStand } from "./dismissal";
import { renderReview } from "./document";
import { reviewEndings } from "./endings";
import { codeFindingsOf, contributionsToList, REVIEW_SCOPE } from "./findings";
import { advanceList, listOf } from "./flow";
import { fixingFindings } from "./follow-up";
import { changeNews, partsOwed, partTools, readingChecks } from "./parts";
import { TARGET_OPTIONS } from "./target";
import { findingTools } from "./tools";

const EXAMINE =
  "Read the changed files whole, and their callers. Record each real fault with finding_add: a title, what goes wrong and for which input, and a reproduction wherever you can run one. Finding nothing is a valid result, so do not pad the list.";
const REFUTE =
  "Try to refute each of your peer's findings: look for the guard, the caller or the test that makes it harmless, and ask whether its reproduction shows what it claims. Agree only if you could not, and lower the severity if it is overstated.";
const MERGE =
  "Merge the findings and the caveats that you both have, all in one call to finding_merge.";
const ON_THE_LIST =
  "You are approving the list, not the code. A finding that stays disputed is listed as such, and is no reason to refuse. An empty list is valid.";

const REVIEW_TASKS = {
  analyse: `Examine the change on your own. Your peer is doing the same, and neither of you sees the other's findings until both are in. ${EXAMINE} In your analysis, say briefly what you examined.`,
  exchange: `${MERGE} ${REFUTE} If a review has asked for a change to the list, make it with the finding tools, or object with item_respond.`,
  firstReview: `${ON_THE_LIST} Does it state your position on each finding, with the right severity? Is anything listed twice, or missing?`,
};

const shortFindingTools = forShortRuns(findingTools);

export const review: ModeDefinition = {
  ownOptions: [...TARGET_OPTIONS, "fresh", "setupCommand", "buildCommand"],
  needsRepository: true,
  defaultGoal: "Review this change.",
  citesEvidence: false,
  timeLimits: usualTimeLimits,
  prepare: captureForReview,
  onStart: listCarried,
  followUp: fixingFindings,

  thorough: {
    begin(stored) {
      stored.update({ scope: REVIEW_SCOPE });
      beginStep(stored, "analysis", SEATS);
    },
    advance: advanceList,
    revisionPhase: "exchange",
    assignment(state, seat) {
      if (state.run.phase === "analysis") return analysisAssignment(REVIEW_TASKS.analyse);
      const ending = "Settle all that you owe, then end your turn.";
      return { task: REVIEW_TASKS.exchange, owed: owedToGate(state, seat), ending };
    },
    firstReview: REVIEW_TASKS.firstReview,
    tools: (state) => [
      reviewEndings.analysis,
      ...commonTools,
      ...findingTools,
      ...partTools(state),
      ...snapshotTools(state),
    ],
  },
  short: {
    scope: REVIEW_SCOPE,
    tasks: ({ run }) => ({
      analyse: REVIEW_TASKS.analyse,
      write: `${run.depth === "quick" ? `Examine the change. ${EXAMINE}` : `${MERGE} ${REFUTE}`} Then give the overview with draft_submit. The bridge writes out the list.`,
      revise: `Settle what is new or owed with the finding tools, or object with item_respond, and keep the overview true. ${ON_THE_LIST}`,
      attack: `${REFUTE} Then look for the fault that is still missing, and list it with finding_add. ${ON_THE_LIST}`,
    }),
    tools: (state, seat) => [
      ...shortTools(state, seat, reviewEndings),
      ...shortFindingTools,
      ...partTools(state),
      ...snapshotTools(state),
    ],
  },

  itemIdOf: ({ ledger }, shown) => findById(codeFindingsOf(ledger), shown)?.item,
  completeDraft: listOf,
  // Both seats make the list, so each has a turn at what blocks it.
  needsTurn: ({ kind, blocking, status, responses }) =>
    kind === "finding" && blocking && status === "open" && responses.length === 0,

  describeResources: partsOwed,
  news: (state) => [...changeNews(state), ...carriedNews(state), ...dismissalNews(state)],

  contentChecks: listChecks,
  checks: readingChecks,
  checksWithinTurn: readingChecks,
  contributions: contributionsToList,
  notes: (stored) => ({ caveats: reviewCaveats(stored) }),
  detail: (state) => ({ findings: findingsAsTheyStand(state) }),
  exports: ({ ledger }) => ({ "findings.json": codeFindingsOf(ledger) }),
  workSoFar: (state) => renderReview({ ...state, overview: state.run.overview }, true),
};
