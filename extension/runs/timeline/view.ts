import { adoptionInWords, findingsInBrief } from "../../../daemon/present/coding-wording";
import { traitsOf } from "../../../daemon/present/modes";
import { coverageInWords } from "../../../daemon/present/review-wording";
import { describeRun, isOver, resultFileOf } from "../../../daemon/present/run";
import {
  actorName,
  capitalized,
  dateAndTime,
  spending,
  standing,
} from "../../../daemon/present/wording";
import type { Detail, SeatInfo, Status } from "../../../daemon/protocol/collaboration";
import { MAX_USER_TEXT_CHARS } from "../../../daemon/protocol/collaboration-api";
import type {
  Action,
  Badge,
  Card,
  Composer,
  PageView,
  Section,
  Tone,
} from "../../ui/pages/messages";
import { firstLineOf, waitsForUser } from "../comments/items";
import { commandsFor, nextSteps, type RunCommand } from "../next-steps";
import { entriesOf, type Links, type RunRecord } from "./entries";
import { sectionsOf } from "./sections";

export interface Controls extends Links {
  control(name: RunCommand, isPrimary?: boolean): Action;
}

const STATUS_TONES: Partial<Record<Status, Tone>> = {
  completed: "good",
  waiting: "warning",
  degraded: "warning",
  paused: "muted",
  cancelled: "muted",
};

export function timelineView(record: RunRecord, controls: Controls): PageView {
  const { run, turns } = record;
  const badges: Badge[] = [{ text: standing(run), tone: STATUS_TONES[run.status] }];
  if (run.scripted) badges.push({ text: "scripted, not a model", tone: "warning" });
  return {
    heading: {
      title: run.goal,
      badges,
      facts: [
        `Started ${dateAndTime(run.createdAt)}`,
        spending(run),
        // Otherwise they are on the card of its outcome.
        ...(run.status === "running" ? describeRun(run).notes : []),
      ],
      actions: headingButtons(run, controls),
    },
    seats: run.seats.map((seat) => ({ name: actorName(run, seat.seat), detail: seatDetail(seat) })),
    sections: [...sectionsOf(turns, entriesOf(record, controls)), ...outcomeOf(run, controls)],
    composer: composerOf(run),
  };
}

function headingButtons(run: Detail, controls: Controls): Action[] {
  if (run.status === "completed") return stepButtons(run, controls).slice(0, 1);
  const changes: RunCommand[] = run.code?.files.length ? ["openChanges"] : [];
  return [...changes, ...commandsFor(run)].map((name) => controls.control(name));
}

function seatDetail({ seat, agent, runtime, model, scripted }: SeatInfo): string {
  const facts = scripted ? ["scripted"] : [runtime !== agent && runtime, model];
  return [seat, ...facts].filter(Boolean).join(" · ");
}

function outcomeOf(run: Detail, controls: Controls): Section[] {
  if (run.status === "running") return [];
  const card = { key: "outcome", ...outcomeCard(run, controls) };
  const title = run.status === "completed" ? "Result" : capitalized(run.status);
  return [{ key: "outcome", title, rows: [{ key: card.key, wide: card }] }];
}

function outcomeCard(run: Detail, controls: Controls): Omit<Card, "key"> {
  const { isApproved, headline, blocker, notes } = describeRun(run);
  const card = {
    title: headline,
    text: blocker ?? undefined,
    notes,
    tone: STATUS_TONES[run.status],
  };
  if (run.status === "waiting") {
    const questions = run.ledger.filter((item) => waitsForUser(run, item));
    return {
      ...card,
      text: questions.map((item) => `${item.id}: ${firstLineOf(item)}`).join("\n"),
      actions: questions.map((item) => controls.item(item, `Answer ${item.id}…`, true)),
    };
  }
  if (!resultFileOf(run)) return card;
  return {
    ...card,
    ...(isApproved && whatWasApproved(run, card)),
    actions: stepButtons(run, controls),
  };
}

function whatWasApproved(run: Detail, { title, notes }: { title: string; notes: string[] }) {
  const { code, findings, snapshot } = run;
  if (traitsOf(run).isReview && snapshot) {
    const text = [findingsInBrief(findings), run.overview].filter(Boolean).join("\n\n");
    return { text, notes: [coverageInWords(snapshot), ...notes] };
  }
  if (!code) return {};
  const adoptions = code.adoptions.map((adoption) => `${adoptionInWords(adoption)}.`);
  return {
    title: `${title} and commit ${code.commit.slice(0, 7)}`,
    notes: [...notes, ...adoptions],
  };
}

function stepButtons(run: Detail, controls: Controls): Action[] {
  return nextSteps(run).map((name, index) => controls.control(name, index === 0));
}

function composerOf(run: Detail): Composer | null {
  if (isOver(run)) return null;
  return {
    label: "Guide both agents",
    hint:
      run.phase === "review"
        ? "Guidance now voids the review in progress."
        : "Each agent reads it at the start of its next turn.",
    maxLength: MAX_USER_TEXT_CHARS,
    attachments: [],
    actions: [],
  };
}
