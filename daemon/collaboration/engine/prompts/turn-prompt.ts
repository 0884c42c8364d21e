import type { Seat } from "../../../protocol/collaboration";
import { citationsIn } from "../draft/outline";
import { diffBetween } from "../draft/differences";
import { partOf } from "../flow/steps";
import { shortId } from "../gate/candidate";
import { describeSnapshot } from "../snapshot/describe";
import { describeSources } from "../source/describe";
import { openItems, wordsOfUser } from "../state/ledger";
import { isShort, type State } from "../state/records";
import type { StoredRun } from "../state/stored-run";
import { fenced, quoted } from "../text";
import { describeEvidence, describeItem, describeMessage, describeScope } from "./describe";
import { describeDuties } from "./duties";
import { GOAL_KEY, remindOfGoal } from "./instructions";
import { draftNews, unseenNews } from "./news";

export interface Prompt {
  text: string;
  /** The news in it, to be marked as delivered if the turn completes. */
  newsKeys: string[];
  /** Set when the text holds that whole candidate. */
  candidateId: string | null;
}

export function buildPrompt(stored: StoredRun, seat: Seat): Prompt {
  const { state } = stored;
  const { scope, step } = state.run;
  const news = unseenNews(state, seat);
  const candidate =
    step.candidateId === null ? [] : candidateBlocks(stored, seat, step.candidateId);
  const newsTexts = news.map(({ text }) => text).filter((text) => !candidate.includes(text));

  const blocks = [
    heading(state, seat),
    ...earlierWork(state),
    remindOfGoal(state, seat),
    ...resources(state, seat),
    ...(scope ? [describeScope(scope)] : []),
    ...(newsTexts.length > 0 ? ["## New since your last turn", ...newsTexts] : []),
    ...peersEdits(stored, seat),
    ...candidate,
    "## Your turn",
    ...retryNote(stored, seat),
    describeDuties(state, seat),
  ];
  return {
    text: blocks.join("\n\n"),
    newsKeys: [GOAL_KEY, ...news.map(({ key }) => key)],
    candidateId: step.candidateId,
  };
}

function heading({ run }: State, seat: Seat): string {
  const lead = isShort(run) ? "author" : "synthesizer";
  const role = seat === run.synthesizer ? lead : "challenger";
  return [
    "# Agent Bridge",
    `Phase: ${run.phase}`,
    `Depth: ${run.depth ?? "thorough"}`,
    `Your seat: ${seat}`,
    `Your role: ${role}`,
    `Turns left after this one, shared by both of you: ${run.budget.turns - run.spent.turns}`,
  ].join("\n");
}

function earlierWork({ run, code }: State): string[] {
  if (run.follows === null) return [];
  if (run.earlierGoals.length === 0) {
    return [
      "This run follows a review. The findings to fix are the items P1, P2 and so on below; check each against the code before you act on it.",
    ];
  }
  const isAdopted = code?.files.length === 0;
  const rest = isAdopted
    ? "That change is already in the base, so rewrite the draft to describe only the new one."
    : "Its result and record are below. Change only what the new goal calls for; where the two conflict, the new goal wins over the scope.";
  return [
    `This run follows up on approved work. The earlier goals:\n${run.earlierGoals.map(fenced).join("\n")}\n${rest}`,
  ];
}

function resources(state: State, seat: Seat): string[] {
  const { mode, run, seats, snapshot } = state;
  const blocks = mode.describeResources?.(state, seat) ?? [];
  if (snapshot) blocks.push(describeSnapshot(snapshot));
  blocks.push(...describeSources(run.sources));
  if (!seats[seat].webSearch) {
    blocks.push("You have no web access. Say so when that keeps you from checking something.");
  }
  return blocks;
}

/** Whatever the session may remember, a reviewer is given all that it is asked to approve. */
function candidateBlocks(stored: StoredRun, seat: Seat, candidateId: string): string[] {
  const { state } = stored;
  const guidance = state.messages.filter(({ kind }) => kind === "guidance");
  const standing = new Set([
    ...openItems(state.ledger, "finding"),
    ...openItems(state.ledger, "uncertainty"),
    ...(state.code ? openItems(state.ledger, "problem") : []),
    ...state.ledger.filter(({ status, closedBy }) => status === "dissent" || closedBy === "user"),
    ...state.ledger.filter((item) => wordsOfUser(item).length > 0),
  ]);
  const citedIds = citationsIn(state.draft?.content ?? "");
  const cited = state.evidence.filter(({ id }) => citedIds.includes(id));
  return [
    `## Candidate ${shortId(candidateId)}`,
    ...guidance.map((message) => describeMessage(message, seat)),
    ...[...standing].map((item) => describeItem(item, seat)),
    ...cited.map((piece) => describeEvidence(piece, seat)),
    ...(state.mode.describeCandidate?.(state) ?? []),
    ...changeSinceLastReview(stored, seat),
    draftNews(state)?.text ?? "",
  ];
}

function changeSinceLastReview(stored: StoredRun, reviewer: Seat): string[] {
  const { draft, verdicts, run } = stored.state;
  const lastVerdict = verdicts.findLast(
    ({ round, seat }) => round === run.spent.rounds && seat === reviewer,
  );
  const reviewed = lastVerdict && stored.draftAt(lastVerdict.version);
  if (!draft || !reviewed) return [];
  if (reviewed.content === draft.content) return ["The draft is the same as in the last review."];

  const diff = diffBetween(reviewed, draft);
  const isWorthReading = diff.length < Math.max(draft.content.length / 2, 2000);
  return isWorthReading ? [`Changes to the draft since the last review:\n${fenced(diff)}`] : [];
}

/** A seat that is shown a new draft is also shown how it differs from its own last one. */
function peersEdits(stored: StoredRun, seat: Seat): string[] {
  const { state } = stored;
  const { draft, run } = state;
  const isNews = !state.seats[seat].seen.includes(draftNews(state)?.key ?? "");
  if (!draft || draft.author === seat || !isNews || run.phase === "review") return [];
  const own = stored.draftAt(stored.versions({ author: seat }).at(-1)?.version ?? 0);
  return own ? [`What your peer changed in the draft:\n${fenced(diffBetween(own, draft))}`] : [];
}

function retryNote(stored: StoredRun, seat: Seat): string[] {
  const { run } = stored;
  const setback = partOf(run, seat).setbacks.at(-1);
  const lastTurn = stored.all("turns", { seat, step: run.step.number }).at(-1);
  // The session may remember "Verdict received" from a turn that then did not complete.
  const noVerdict = "No verdict of that turn counts, so give yours in this one.";
  const kept = "What you saved through tools is kept: do not send it again. Do only what is left.";
  let whatIsLeft = run.phase === "review" ? noVerdict : kept;
  if (isShort(run) && run.phase !== "analysis") whatIsLeft = `${noVerdict} ${kept}`;
  if (lastTurn?.outcome === "interrupted") return [`Your last turn was cut off. ${whatIsLeft}`];
  if (!setback) return [];
  return [`Your last turn did not finish this step: ${quoted(setback.message)} ${whatIsLeft}`];
}
