import type { Seat } from "../../protocol/collaboration";
import { type Chore, nextChore } from "../coding/chores";
import { markTouched } from "../coding/code-state";
import { buildPrompt, type Prompt } from "../prompts/turn-prompt";
import type { Board } from "../state/board";
import { openItems } from "../state/ledger";
import { isDrafting, type TurnRecord } from "../state/records";
import { NO_USAGE } from "./budget";
import { findHalt } from "./halts";
import { advance } from "./phases";
import { closeTurn } from "./turn-ending";

export interface PlannedTurn {
  record: TurnRecord;
  prompt: Prompt;
}

export interface Plan {
  turns: PlannedTurn[];
  chore?: Chore;
}

/**
 * Decides what happens next, and stores it: the turns to run, a chore, or why there is neither.
 * It is called only while nothing of the run is in flight.
 */
export function plan(board: Board, newId: () => string): Plan {
  // Left open by a daemon that died.
  for (const turn of board.all("turns", { outcome: null })) {
    closeTurn(board, turn.id, { status: "interrupted" });
  }
  board.change("runs", { outcome: "running" }, { outcome: "interrupted" });
  if (!isRunning(board)) return { turns: [] };

  const chore = nextChore(board);
  if (chore) return { turns: [], chore };

  const awaitsUser = openItems(board.state.ledger, "question").length > 0;
  if (!awaitsUser && board.run.step.parts.every((part) => part.done)) advance(board);
  return { turns: isRunning(board) ? openDueTurns(board, newId) : [] };
}

function openDueTurns(board: Board, newId: () => string): PlannedTurn[] {
  const halt = findHalt(board.state, board.now());
  if (halt) {
    board.setStatus(halt.status, halt.cause, halt.resumeAt);
    return [];
  }
  const { step, budget, spent } = board.run;
  const due = step.parts.filter((part) => !part.done).slice(0, budget.turns - spent.turns);
  board.update({ spent: { ...spent, turns: spent.turns + due.length } });
  return due.map(({ seat }) => openTurn(board, seat, newId()));
}

function isRunning(board: Board): boolean {
  return board.run.status === "running";
}

function openTurn(board: Board, seat: Seat, id: string): PlannedTurn {
  const { step, phase } = board.run;
  const { sessionId, model, effort } = board.state.seats[seat];
  const prompt = buildPrompt(board, seat);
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
    startedAt: board.now(),
    endedAt: null,
  };
  board.add("turns", record);
  if (board.state.code && isDrafting(phase)) markTouched(board, seat, "commit");
  board.events.push({ type: "turn_started", seat, turnId: id });
  return { record, prompt };
}
