import { basename } from "node:path";
import { allows } from "../../../daemon/present/actions";
import { describeRun, isOver, resultFileOf } from "../../../daemon/present/run";
import { stepsOf } from "../../../daemon/present/steps";
import {
  actorName,
  dateAndTime,
  spending,
  statusName,
  whoIsWorking,
} from "../../../daemon/present/wording";
import type { Detail, SeatInfo, Status } from "../../../daemon/protocol/collaboration";
import { MAX_USER_TEXT_CHARS } from "../../../daemon/protocol/collaboration-api";
import type { Action, Badge, Card, PageView, Section, Tone } from "../../ui/pages/messages";
import { joined } from "../../ui/text";
import { commandsFor, nextSteps, type RunCommand } from "../next-steps";
import { shortTitle } from "../title";
import { entriesOf, type Links, type RunRecord } from "./entries";
import { waysOf } from "./questions";
import { factsOf, resultCards } from "./result";
import { sectionsOf } from "./sections";

export interface Controls extends Links {
  control(name: RunCommand, isPrimary?: boolean): Action;
  followUpWithText(): Action;
}

const TITLE_CHARACTERS = 200;
const STATUS_TONES: Partial<Record<Status, Tone>> = {
  completed: "good",
  waiting: "warning",
  degraded: "warning",
  paused: "muted",
  cancelled: "muted",
};

export function timelineView(record: RunRecord, controls: Controls): PageView {
  const { run, turns } = record;
  const hasEnded = isOver(run) || resultFileOf(run) !== undefined;
  const [main, ...others] = hasEnded ? endButtons(run, controls) : [];
  const entries = entriesOf(record, controls);
  const told = entries.filter(({ waitsForUser }) => !waitsForUser);
  const asked = entries.filter(({ waitsForUser }) => waitsForUser).map(({ card }) => card);
  const status = joined(statusName(run), whoIsWorking(run));
  const badges: Badge[] = [{ text: status, tone: STATUS_TONES[run.status] }];
  if (run.scripted) badges.push({ text: "scripted, not a model", tone: "warning" });
  return {
    heading: {
      title: shortTitle(run.goal, TITLE_CHARACTERS),
      badges,
      facts: [
        ...(run.repository ? [basename(run.repository)] : []),
        `${run.depth} depth`,
        `started ${dateAndTime(run.createdAt)}`,
        ...(hasEnded ? [] : [spending(run)]),
      ],
      actions: hasEnded ? [main].filter((button) => !!button) : runningButtons(run, controls),
      steps: stepsOf(run, turns),
    },
    lead: hasEnded ? section("outcome", "Result", resultCards(record, controls, others)) : [],
    seats: run.seats.map((seat) => ({
      name: actorName(run, seat.seat),
      detail: seatDetail(run, seat),
    })),
    sections: [
      ...sectionsOf(run.depth, turns, told),
      ...section("standing", "", hasEnded ? [] : standingCards(run)),
      ...section("asked", "Waiting for you", asked),
    ],
    grows: !hasEnded,
    composer: {
      ways: waysOf(run),
      maxLength: MAX_USER_TEXT_CHARS,
      actions: [],
      reuse: allows(run, "followUp") ? controls.followUpWithText() : undefined,
    },
  };
}

function section(key: string, title: string, cards: Card[]): Section[] {
  const rows = cards.map((wide) => ({ key: wide.key, wide }));
  return rows.length === 0 ? [] : [{ key, title, rows }];
}

function runningButtons(run: Detail, controls: Controls): Action[] {
  const changes: RunCommand[] = run.code?.files.length ? ["openChanges"] : [];
  return [...changes, ...commandsFor(run)].map((name) =>
    controls.control(name, name === "continue"),
  );
}

/** The first is the page's one main button. */
function endButtons(run: Detail, controls: Controls): Action[] {
  if (!resultFileOf(run)) return [];
  const changes: RunCommand[] = run.code?.files.length ? ["openChanges"] : [];
  const names = run.status === "completed" ? nextSteps(run) : commandsFor(run);
  const all = new Set<RunCommand>([...names, ...changes, "openResult"]);
  return [...all].map((name, index) => controls.control(name, index === 0));
}

function seatDetail(
  { agents }: Detail,
  { seat, agent, runtime, model, scripted }: SeatInfo,
): string {
  const facts = scripted ? ["scripted"] : [runtime !== agent && runtime, model];
  // An agent in both seats has the seat in its name.
  return joined(agents.initiator !== agents.peer && seat, ...facts);
}

/** Why a run is paused, and what is known so far of its tests and its caveats. */
function standingCards(run: Detail): Card[] {
  const { headline, blocker } = describeRun(run);
  const card = { key: "standing", facts: factsOf(run) };
  if (run.status === "paused")
    return [{ ...card, title: headline, text: blocker ?? undefined, tone: "warning" }];
  return card.facts.length === 0 ? [] : [{ ...card, title: "", isAside: true }];
}
