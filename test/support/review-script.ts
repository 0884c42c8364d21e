import { idsAfter, readPrompt } from "../../daemon/workers/demo/reading";
import { answerComments, approve, type SeatView, submit } from "./report-script";

export const PLANTED_BUG = {
  title: "add() subtracts",
  file: "add.mjs",
  line: 1,
  quote: "(a, b) => a - b",
  severity: "high",
  text: "add() subtracts, so add(1, 2) gives -1.",
};

export const REPRODUCTION = {
  command: "node try.mjs",
  expect: "sum -1",
  files: [
    {
      path: "try.mjs",
      content: 'import { add } from "./add.mjs"; console.log(`sum ${add(1, 2)}`);',
    },
  ],
};

/** Plays either seat of a review: the initiator finds the planted bug, and the peer agrees. */
export async function playReview(view: SeatView): Promise<string> {
  const { prompt, call } = view;
  const { phase, depth, isInitiator } = readPrompt(prompt);
  await answerComments(view);
  const examines = phase === "analysis" || (phase === "draft" && depth === "quick");
  const isAdded = prompt
    .split("\n")
    .some((line) => /^[+ ]/.test(line) && line.includes(`= ${PLANTED_BUG.quote}`));
  const isListed = prompt.includes(JSON.stringify(PLANTED_BUG.text));
  for (const id of idsAfter(prompt, /^- The quotation has gone from (\w+)/gm)) {
    await call("finding_withdraw", { id, reason: "It is fixed." });
  }
  if (examines && isInitiator && isAdded && !isListed) {
    await call("finding_add", PLANTED_BUG);
  }
  for (const id of idsAfter(prompt, /^- Try to refute (\w+)/gm)) {
    await call("finding_judge", { id, stance: "agree", reason: "No caller makes up for it." });
  }
  if (phase === "analysis") await call("analysis_submit", { text: "I read every changed file." });
  if (phase === "draft" || phase === "revise") await submit(view);
  if (phase === "review") await approve(view);
  return "Done.";
}
