import { Option } from "commander";
import { readText, typedOrPiped } from "./text-input";

export interface GoalOptions {
  goal?: string;
  goalFile?: string;
}

/** Not in the table of options, because only a terminal has the user's files at hand. */
export function goalFileOption(): Option {
  const help = "read the goal from this file; --goal - reads it from standard input";
  return new Option("--goal-file <file>", help).conflicts("goal");
}

export async function goalOf({ goal, goalFile }: GoalOptions): Promise<string | undefined> {
  if (goalFile !== undefined) return readText(goalFile);
  return goal === undefined ? undefined : typedOrPiped(goal);
}
