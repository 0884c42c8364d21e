import { capitalized } from "../../../daemon/present/wording";
import type { Depth, Phase, SeatTurnInfo } from "../../../daemon/protocol/collaboration";
import type { Row, Section } from "../../ui/pages/messages";
import type { Entry } from "./entries";

const NOTES: Partial<Record<Phase, string>> = {
  analysis: "Each works alone, and sees the other's analysis only when both are in.",
  exchange: "They challenge each other and check each other's evidence.",
};

interface Step {
  first: SeatTurnInfo | undefined;
  entries: Entry[];
}

/** Sorts the entries into phases, and within each step into the two seats' columns. */
export function sectionsOf(depth: Depth, turns: SeatTurnInfo[], entries: Entry[]): Section[] {
  const phases: Step[][] = [];
  for (const step of stepsOf(turns, entries)) {
    const phase = step.first?.phase;
    const current = phases.at(-1);
    if (current && current[0]?.first?.phase === phase && phase !== "review") current.push(step);
    else phases.push([step]);
  }
  return phases.map((steps) => sectionOf(depth, steps, steps === phases.at(-1)));
}

/** An entry belongs to the last step that began before it. */
function stepsOf(turns: SeatTurnInfo[], entries: Entry[]): Step[] {
  const start: Step = { first: undefined, entries: [] };
  const firsts = turns.filter((turn, index) => turn.step !== turns[index - 1]?.step);
  const steps: Step[] = firsts.map((first) => ({ first, entries: [] }));
  for (const entry of entries) {
    const step = steps.findLast(({ first }) => first && first.startedAt < entry.at) ?? start;
    step.entries.push(entry);
  }
  return [start, ...steps];
}

function sectionOf(depth: Depth, steps: Step[], isLast: boolean): Section {
  const first = steps[0]?.first;
  const rows = steps.flatMap(({ entries }) => rowsOf(entries));
  if (!first) return { key: "start", title: "Start", rows };

  const { phase, step } = first;
  const note = phase === "review" ? reviewNote(depth, steps, isLast) : NOTES[phase];
  return { key: `step/${step}`, title: capitalized(phase), note, rows };
}

function reviewNote(depth: Depth, steps: Step[], isLast: boolean): string {
  const hasVerdict = steps.some(({ entries }) => entries.some(({ isVerdict }) => isVerdict));
  if (!hasVerdict && !isLast)
    return "Void: the candidate changed before both verdicts were in, so neither counts.";
  if (depth === "thorough") return "Each verdict is sealed until both are in.";
  return "The author has approved its work, and the other agent now attacks it.";
}

/** What the user or the bridge adds spans both columns. */
function rowsOf(entries: Entry[]): Row[] {
  const rows: Row[] = [];
  for (const { actor, card } of entries) {
    if (actor !== "initiator" && actor !== "peer") {
      rows.push({ key: card.key, wide: card });
      continue;
    }
    const last = rows.at(-1);
    if (last && !("wide" in last)) last[actor].push(card);
    else rows.push({ key: card.key, initiator: [], peer: [], [actor]: [card] });
  }
  return rows;
}
