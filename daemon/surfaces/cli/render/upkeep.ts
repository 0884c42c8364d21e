import { excerpt } from "../../../protocol/plain-text";
import { type Cleaned, CLEANING_OUTCOMES, cleaningInWords } from "../../../protocol/upkeep-wording";
import type { Line } from "../output";

export function keptLine({ ref, commit }: { ref: string; commit: string }): string {
  return `Kept ${commit.slice(0, 10)} as ${ref}`;
}

export function cleaningLines(cleaned: Cleaned): Line[] {
  return [
    ...cleaned.runs.flatMap(({ id, goal, outcome, kept, problem }) => [
      `${CLEANING_OUTCOMES[outcome]} ${id}: ${excerpt(goal, 60)}`,
      ...(cleaned.dryRun ? [] : kept.map((ref) => `  ${keptLine(ref)}`)),
      ...(problem === null ? [] : [`  ${problem}`]),
    ]),
    cleaningInWords(cleaned),
  ];
}
