import { adoptionInWords, coverageInWords } from "../../daemon/protocol/coding-wording";
import type { Detail, SeatInfo, Status } from "../../daemon/protocol/collaboration";
import { MAX_USER_TEXT_CHARS } from "../../daemon/protocol/collaboration-api";
import { actorName, dateAndTime, spending, standing } from "../../daemon/protocol/wording";
import { nextSteps, type RunCommand } from "../collaborations/next-steps";
import type { Action, Badge, Card, Composer, PageView, Section, Tone } from "../pages/messages";
import { findingCounts, firstLineOf, isOver, waitsForUser } from "../review/items";
import { capitalized } from "../text";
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

const CONTROLS: Record<Status, RunCommand[]> = {
  running: ["pause", "cancel"],
  waiting: ["cancel"],
  paused: ["continue", "cancel"],
  degraded: ["continue", "cancel"],
  completed: [],
  cancelled: [],
};

export function timelineView(record: RunRecord, controls: Controls): PageView {
  const { run, turns } = record;
  const badges: Badge[] = [{ text: standing(run), tone: STATUS_TONES[run.status] }];
  if (run.scripted) badges.push({ text: "scripted, not a model", tone: "warning" });
  return {
    heading: {
      title: run.goal,
      badges,
      facts: [`Started ${dateAndTime(run.createdAt)}`, spending(run)],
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
  return [...changes, ...CONTROLS[run.status]].map((name) => controls.control(name));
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
  const text = run.cause?.message;
  switch (run.status) {
    case "completed":
      return { ...approvalOf(run), tone: "good", actions: stepButtons(run, controls) };
    case "degraded": {
      const title = "It stopped short, and the result is not approved";
      return { title, text, tone: "warning", actions: stepButtons(run, controls) };
    }
    case "waiting": {
      const questions = run.ledger.filter((item) => waitsForUser(run, item));
      return {
        title: "It waits for you",
        text: questions.map((item) => `${item.id}: ${firstLineOf(item)}`).join("\n"),
        tone: "warning",
        actions: questions.map((item) => controls.item(item, `Answer ${item.id}…`, true)),
      };
    }
    case "cancelled":
      return { title: "It was cancelled, and has no approved result", tone: "muted" };
    default:
      return { title: "No agent is working", text, tone: "muted" };
  }
}

function approvalOf(run: Detail): Pick<Card, "title" | "text" | "notes"> {
  const { mode, code, draftVersion, findings, snapshot } = run;
  if (mode === "review") {
    const text = `Findings: ${findingCounts(findings)}.`;
    const notes = snapshot ? [coverageInWords(snapshot)] : [];
    return { title: "Both approved the list of findings, not the code", text, notes };
  }
  const commit = code ? ` and commit ${code.commit.slice(0, 7)}` : "";
  const notes = code?.adoptions.map((adoption) => `${adoptionInWords(adoption)}.`);
  return { title: `Both approved v${draftVersion}${commit}`, notes };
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
