import type { Seat } from "../../protocol/collaboration";
import type { State } from "../state/records";
import { fenced } from "../text";

/** Among a seat's seen news once a turn that held the whole goal has completed. */
export const GOAL_KEY = "goal";

/** A short goal is cheap to repeat, and then outlasts a runtime's compaction of its session. */
const REPEATED_CHARS = 2000;
const OPENING_CHARS = 500;

export function describeGoal({ run }: State): string {
  return `The user's goal:\n${fenced(run.goal)}`;
}

/** Whoever writes the first draft, or judges one, has all of it at hand. */
export function remindOfGoal(state: State, seat: Seat): string {
  const { goal, phase, draftVersion } = state.run;
  const isNeeded = phase === "review" || (phase === "draft" && draftVersion === 0);
  const isKnown = state.seats[seat].seen.includes(GOAL_KEY);
  if (goal.length <= REPEATED_CHARS || isNeeded || !isKnown) return describeGoal(state);

  const opening = Array.from(goal).slice(0, OPENING_CHARS).join("");
  return `The start of the user's goal. You were given all of it before, and collaboration_status gives it again:\n${fenced(opening)}`;
}
