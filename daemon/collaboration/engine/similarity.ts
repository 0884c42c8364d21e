const SAME_IN_SUBSTANCE = 0.75;

/** Characters, not words, so that it also works for scripts written without spaces. */
function trigrams(text: string): Set<string> {
  const folded = text.normalize("NFKC").toLowerCase();
  const characters = Array.from(folded.replace(/[^\p{L}\p{N}]+/gu, ""));
  const count = Math.max(characters.length - 2, 1);
  return new Set(Array.from({ length: count }, (_, at) => characters.slice(at, at + 3).join("")));
}

/** The Dice coefficient: 1 for the same trigrams, 0 for none in common. */
function overlap(left: Set<string>, right: Set<string>): number {
  let shared = 0;
  for (const trigram of left) if (right.has(trigram)) shared += 1;
  return (2 * shared) / (left.size + right.size);
}

export function saysTheSame(left: string, right: string): boolean {
  return overlap(trigrams(left), trigrams(right)) >= SAME_IN_SUBSTANCE;
}

/** How many of the texts say something that no earlier one does. */
export function countDistinct(texts: string[]): number {
  const distinct: Set<string>[] = [];
  for (const current of texts.map(trigrams)) {
    if (distinct.every((earlier) => overlap(earlier, current) < SAME_IN_SUBSTANCE)) {
      distinct.push(current);
    }
  }
  return distinct.length;
}
