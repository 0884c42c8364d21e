import { z } from "zod";
import { type Status, type Summary, summarySchema } from "../../protocol/collaboration";
import { excerpt } from "../../protocol/plain-text";
import { dateAndTime, SCRIPTED_NOTICE } from "../../protocol/wording";

const GOAL_CHARACTERS = 300;

const NOT_APPROVED: Record<Exclude<Status, "completed">, string> = {
  running: "the agents are still working.",
  waiting: "the run waits for the user's answer.",
  paused: "the run is paused.",
  degraded: "the run degraded. It ended without both approvals, and what it left is a best effort.",
  cancelled: "the run was cancelled.",
};

/** It leads every result about a run, so that nothing else has to be read to know. */
export const approvalSchema = z.object({
  approved: z.boolean().describe("True only if both agents approved this very version."),
  outcome: z.string().describe("The same in words, to pass on to the user."),
});

export function approvalOf(run: Pick<Summary, "status" | "scripted" | "mode">) {
  const { status, scripted, mode } = run;
  const approval =
    mode === "review"
      ? "Approved: both agents approved this list of findings. That is not an approval of the code."
      : "Approved: both agents approved the same version, and every check passed.";
  const outcome = status === "completed" ? approval : `NOT APPROVED: ${NOT_APPROVED[status]}`;
  return {
    approved: status === "completed",
    outcome: scripted ? `${outcome} ${SCRIPTED_NOTICE}` : outcome,
  };
}

export const runSchema = z.object({
  ...approvalSchema.shape,
  next: z.string().describe("What to do now."),
  ...summarySchema.shape,
  goal: z.string().describe("Its start."),
});

export function describeRun(run: Summary): z.input<typeof runSchema> {
  const goal = excerpt(run.goal, GOAL_CHARACTERS);
  return { ...approvalOf(run), next: nextStep(run), ...run, goal };
}

function nextStep({ id, mode, status, resumeAt }: Summary): string {
  switch (status) {
    case "running":
      return "Call collaboration_wait.";
    case "waiting":
      return "Put the open items to the user (collaboration_status lists them), and pass each answer to collaboration_decide. Do not answer for them.";
    case "paused":
      return resumeAt === null
        ? "Tell the user the cause. Call collaboration_continue only if they ask."
        : `Tell the user that it goes on by itself at ${dateAndTime(resumeAt)}.`;
    case "completed":
      if (mode === "review") {
        return `Read the list with collaboration_findings. If the user wants them fixed, call collaboration_start with "from": "${id}".`;
      }
      return mode === "collaborative_coding"
        ? `Read its summary with collaboration_result, and its files and tests with collaboration_status. The user's checkout is unchanged until they run: agent-bridge adopt ${id}`
        : "Read it with collaboration_result.";
    case "degraded":
      return "Tell the user that it is not approved, and the cause. collaboration_result has the best effort. If they ask, collaboration_continue renews the budget.";
    case "cancelled":
      return "Tell the user. It cannot be continued.";
  }
}
