import { diffChars } from "diff";

/** Advice for a word that is not among the choices: the likely one, or else all of them. */
export function didYouMean(word: string, choices: string[]): string {
  const [closest] = choices
    .map((choice) => ({ choice, edits: editsBetween(word, choice) }))
    .filter(({ choice, edits }) => edits <= Math.max(2, choice.length / 3))
    .sort((a, b) => a.edits - b.edits);
  return closest ? `Did you mean "${closest.choice}"?` : `Use one of: ${choices.join(", ")}.`;
}

function editsBetween(word: string, choice: string): number {
  const changes = diffChars(word, choice, { ignoreCase: true, maxEditLength: choice.length });
  if (!changes) return Infinity;
  const edited = changes.filter((change) => change.added || change.removed);
  return edited.reduce((sum, change) => sum + change.count, 0);
}
