import { NO_USAGE } from "../../../host/usage";
import type { Seat } from "../../../protocol/collaboration";
import type { Chore } from "../mode";
import { buildPrompt, type Prompt } from "../prompts/turn-prompt";
import { openItems } from "../state/ledger";
import { isShort, type TurnRecord } from "../state/records";
import type { StoredRun } from "../state/stored-run";
import { findHalt } from "./halts";
import { concludeReview } from "./review";
import { advanceShort } from "./short";
import { closeTurn } from "./turn-ending";

export interface PlannedTurn {
  record: TurnRecord;
  prompt: Prompt;
}

export interface Plan {
  turns: PlannedTurn[];
  /** With turns, it runs beside them. */
  chore?: Chore | null;
}

/**
 * Decides what happens next, and stores it: the turns to run, a chore, or why there is neither.
 * It is called only while nothing of the run is in flight.
 */
export function plan(stored: StoredRun, newId: () => string): Plan {
  // Left open by a daemon that died.
  for (const turn of stored.all("turns", { outcome: null })) {
    closeTurn(stored, turn.id, { status: "interrupted" });
  }
  stored.change("runs", { outcome: "running" }, { outcome: "interrupted" });
  if (!isRunning(stored)) return { turns: [] };

  const { mode } = stored;
  const chore = mode.nextChore?.(stored);
  if (chore) return { turns: [], chore };

  const awaitsUser = openItems(stored.state.ledger, "question").length > 0;
  if (!awaitsUser && stored.run.step.parts.every((part) => part.done)) {
    if (stored.run.phase === "review") concludeReview(stored);
    else if (isShort(stored.run)) advanceShort(stored);
    else mode.thorough.advance(stored);
  }
  const turns = isRunning(stored) ? openDueTurns(stored, newId) : [];
  return { turns, chore: turns.length > 0 ? mode.choreBesideTurns?.(stored) : null };
}

function openDueTurns(stored: StoredRun, newId: () => string): PlannedTurn[] {
  const halt = findHalt(stored.state, stored.now());
  if (halt) {
    stored.setStatus(halt.status, halt.cause, halt.resumeAt);
    return [];
  }
  const { step, budget, spent } = stored.run;
  const due = step.parts.filter((part) => !part.done).slice(0, budget.turns - spent.turns);
  stored.update({ spent: { ...spent, turns: spent.turns + due.length } });
  return due.map(({ seat }) => openTurn(stored, seat, newId()));
}

function isRunning(stored: StoredRun): boolean {
  return stored.run.status === "running";
}

function openTurn(stored: StoredRun, seat: Seat, id: string): PlannedTurn {
  const { step, phase } = stored.run;
  const { sessionId, model, effort } = stored.state.seats[seat];
  const prompt = buildPrompt(stored, seat);
  const record: TurnRecord = {
    id,
    seat,
    step: step.number,
    phase,
    candidateId: prompt.candidateId,
    promptChars: prompt.text.length,
    generation: null,
    sessionId,
    model,
    effort,
    usage: NO_USAGE,
    outcome: null,
    failure: null,
    startedAt: stored.now(),
    endedAt: null,
  };
  stored.add("turns", record);
  stored.mode.onTurnStart?.(stored, seat);
  stored.events.push({ type: "turn_started", seat, turnId: id });
  return { record, prompt };
}
