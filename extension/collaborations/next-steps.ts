import type { Detail } from "../../daemon/protocol/collaboration";

/** The commands that take a run, by the words on their buttons. */
export const RUN_BUTTONS = {
  pause: "Pause",
  continue: "Continue",
  cancel: "Cancel…",
  openResult: "Open Result",
  openChanges: "Open Changes",
  openTimeline: "Open Timeline",
  adopt: "Adopt…",
  fixFindings: "Fix Findings…",
  followUp: "Follow Up…",
};

export type RunCommand = keyof typeof RUN_BUTTONS;

/** What there is to do with a run that has completed or given up, the likeliest first. */
export function nextSteps({ status, mode, findings }: Detail): [RunCommand, ...RunCommand[]] {
  if (status !== "completed") return ["openResult", "continue"];
  if (mode === "collaborative_coding") return ["openChanges", "adopt", "openResult", "followUp"];
  if (mode === "review" && findings.length > 0) return ["fixFindings", "openResult", "followUp"];
  return ["openResult", "followUp"];
}
