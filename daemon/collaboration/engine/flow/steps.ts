import type { Phase, Seat } from "../../../protocol/collaboration";
import type { StoredRun } from "../state/stored-run";
import type { Part, Run } from "../state/records";

export function freshPart(seat: Seat): Part {
  return { seat, submitted: false, done: false, setbacks: [], review: null };
}

export function beginStep(
  stored: StoredRun,
  phase: Phase,
  seats: readonly Seat[],
  candidateId: string | null = null,
): void {
  const { step, phase: before } = stored.run;
  const inPhase = phase === before ? step.inPhase + 1 : 1;
  stored.update({
    phase,
    step: { number: step.number + 1, inPhase, parts: seats.map(freshPart), candidateId },
  });
  stored.remove("effects");
  if (phase !== before) stored.events.push({ type: "phase", phase });
}

export function partOf(run: Run, seat: Seat): Part {
  const part = run.step.parts.find((candidate) => candidate.seat === seat);
  if (!part) throw new Error(`The ${seat} has no part in step ${run.step.number}.`);
  return part;
}

export function updatePart(stored: StoredRun, seat: Seat, changes: Partial<Part>): void {
  const { step } = stored.run;
  const parts = step.parts.map((part) => (part.seat === seat ? { ...part, ...changes } : part));
  stored.update({ step: { ...step, parts } });
}
