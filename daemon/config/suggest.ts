import { closestMatch } from "leven";

/** Advice for a word that is not among the choices: the likely one, or else all of them. */
export function didYouMean(word: string, choices: string[]): string {
  const maxDistance = Math.max(2, Math.ceil(word.length / 3));
  const closest = closestMatch(word.toLowerCase(), choices, { maxDistance });
  return closest ? `Did you mean "${closest}"?` : `Use one of: ${choices.join(", ")}.`;
}
