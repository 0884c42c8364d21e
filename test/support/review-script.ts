import { idsAfter, readPrompt } from "../../daemon/workers/demo/reading";
import { answerComments, playCleanReport, type SeatView } from "./report-script";

export const PLANTED_BUG = {
  file: "add.mjs",
  line: 1,
  quote: "(a, b) => a - b",
  severity: "high",
  text: "add() subtracts, so add(1, 2) gives -1.",
};

/** Plays either seat of a review: the initiator finds the planted bug, and the peer agrees. */
export async function playReview(view: SeatView): Promise<string> {
  const { prompt, call } = view;
  const { phase, isInitiator } = readPrompt(prompt);
  if (phase === "review") return playCleanReport(view);
  await answerComments(view);
  if (phase === "analysis") {
    if (isInitiator && prompt.includes(PLANTED_BUG.quote)) await call("finding_add", PLANTED_BUG);
    await call("analysis_submit", { text: "I read every changed file." });
  }
  for (const id of idsAfter(prompt, /^- Try to refute (P\d+)/gm)) {
    await call("finding_judge", { id, stance: "agree", reason: "No caller makes up for it." });
  }
  return "Done.";
}
