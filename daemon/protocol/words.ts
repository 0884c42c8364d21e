/** Whether a text has each of the words that the user typed, in any letter case. */
export function hasWords(text: string, typed: string): boolean {
  const folded = caseless(text);
  return caseless(typed)
    .split(/\s+/)
    .every((word) => folded.includes(word));
}

/** Through both cases, so that ß meets SS and ς meets Σ. The Turkish İ loses its dot to meet i. */
function caseless(text: string): string {
  return text.normalize("NFKC").toLowerCase().toUpperCase().replaceAll("I\u0307", "I").normalize();
}
