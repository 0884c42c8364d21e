import type { Phase, Seat } from "../../protocol/collaboration";
import type { Board } from "../state/board";
import type { Part, Run } from "../state/records";

export function freshPart(seat: Seat): Part {
  return { seat, submitted: false, done: false, setbacks: [], review: null };
}

export function beginStep(
  board: Board,
  phase: Phase,
  seats: readonly Seat[],
  candidateId: string | null = null,
): void {
  const { step, phase: before } = board.run;
  const inPhase = phase === before ? step.inPhase + 1 : 1;
  board.update({
    phase,
    step: { number: step.number + 1, inPhase, parts: seats.map(freshPart), candidateId },
  });
  board.remove("effects");
  if (phase !== before) board.events.push({ type: "phase", phase });
}

export function partOf(run: Run, seat: Seat): Part {
  const part = run.step.parts.find((candidate) => candidate.seat === seat);
  if (!part) throw new Error(`The ${seat} has no part in step ${run.step.number}.`);
  return part;
}

export function updatePart(board: Board, seat: Seat, changes: Partial<Part>): void {
  const { step } = board.run;
  const parts = step.parts.map((part) => (part.seat === seat ? { ...part, ...changes } : part));
  board.update({ step: { ...step, parts } });
}

/** In coding, the challenger has a turn at the first draft before it is tested or reviewed. */
export function isChallengeNext({ mode, phase, step }: Run): boolean {
  const isFirstDraft = phase === "draft" && step.inPhase === 1;
  return mode === "collaborative_coding" && isFirstDraft && step.parts.length === 1;
}
