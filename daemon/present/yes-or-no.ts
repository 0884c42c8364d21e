export type Decision = "once" | "turn" | "thread" | "no";

const YES = [
  ...[
    "yes",
    "y",
    "yeah",
    "yep",
    "ok",
    "okay",
    "sure",
    "allow",
    "approve",
    "go ahead",
    "yes please",
  ],
  ...["once", "o", "✅", "✔", "👍", "+1", "thumbsup", "white_check_mark", "heavy_check_mark"],
];
const FOR_THE_TURN = ["turn", "this turn", "u", "⏩", "fast_forward"];
const ALWAYS = ["thread", "t", "always", "🔁"];
const NO = ["no", "n", "nope", "deny", "decline", "no thanks", "❌", "👎", "-1", "thumbsdown", "x"];

/**
 * The one reading of an answer to a permission request, on every surface. Undefined means: ask again.
 * A yes must stand alone, since "yes, but not that folder" allows nothing. A no may give its reason.
 */
export function decisionIn(answer: string): Decision | undefined {
  const text = answer
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\u{1F3FB}-\u{1F3FF}]|\uFE0F|_[a-z_]*skin_tone/gu, "")
    // As a word, and not as the emoji's name, "repeat" asks to hear the question again.
    .replace(":repeat:", "🔁");
  if (text.includes("?")) return undefined;
  const words = text.replace(/^[\s:!`*"]+|[\s:!.`*"。]+$/g, "").replace(/[\s,]+/g, " ");
  const trailsOff = text.includes("..");
  if (YES.includes(words)) return trailsOff ? undefined : "once";
  if (FOR_THE_TURN.includes(words)) return trailsOff ? undefined : "turn";
  if (ALWAYS.includes(words)) return trailsOff ? undefined : "thread";
  return NO.includes(words) || givesReason(text) ? "no" : undefined;
}

/** As in "no, use pnpm instead". */
export function givesReason(answer: string): boolean {
  return /^\s*(no|nope)\s*([,.;:!]| [-–—])\s+(?!thanks\W*$)\S/i.test(answer.normalize("NFKC"));
}

/** The same reading, for a question that has no "always". Undefined means: ask again. */
export function yesOrNo(answer: string): boolean | undefined {
  const decision = decisionIn(answer);
  return decision === "once" || decision === "no" ? decision === "once" : undefined;
}
