export type Decision = "once" | "thread" | "no";

export const EMOJI: Record<Decision, string> = {
  once: "white_check_mark",
  thread: "repeat",
  no: "x",
};

export const WHICH_REQUEST = "Several requests wait here. React to the one that you mean.";

const SPELLINGS: [Decision, string[]][] = [
  ["once", [EMOJI.once, "heavy_check_mark", "+1", "thumbsup", "✅", "👍"]],
  ["once", ["yes", "y", "once", "ok", "okay", "allow", "approve"]],
  ["thread", [EMOJI.thread, "🔁", "always", "thread"]],
  ["no", [EMOJI.no, "-1", "thumbsdown", "❌", "👎", "no", "n", "deny", "decline"]],
];

/** Only a bare word or emoji counts: "yes, but not that folder" allows nothing. */
export function decisionIn(reply: string): Decision | undefined {
  const word = reply
    .toLowerCase()
    .replace(/[\u{1F3FB}-\u{1F3FF}]|\uFE0F|_[a-z_]*skin_tone/gu, "")
    .replace(/^[\s:!`]+|[\s:!.`]+$/g, "");
  return SPELLINGS.find(([, words]) => words.includes(word))?.[0];
}
