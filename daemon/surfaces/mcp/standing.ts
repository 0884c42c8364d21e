import * as z from "zod";
import { ACTIONS } from "../../present/actions";
import { traitsOf } from "../../present/modes";
import { excerpt } from "../../present/plain-text";
import { describeRun } from "../../present/run";
import { type Summary, summarySchema } from "../../protocol/collaboration";

const GOAL_CHARACTERS = 300;

/** It leads every result about a run, so that nothing else has to be read to know. */
export const approvalSchema = z.object({
  approved: z.boolean().describe("True only if both agents approved this very version."),
  outcome: z.string().describe("The same in words, to pass on to the user."),
});

export function approvalOf(run: Summary) {
  const { isApproved, outcome, notes } = describeRun(run);
  return { approved: isApproved, outcome: [outcome, ...notes].join(" ") };
}

export const runSchema = z.object({
  ...approvalSchema.shape,
  next: z.string().describe("What to do now."),
  ...summarySchema.shape,
  goal: z.string().describe("Its start."),
});

export function runOutputOf(run: Summary): z.input<typeof runSchema> {
  const goal = excerpt(run.goal, GOAL_CHARACTERS);
  return { ...approvalOf(run), next: nextStep(run), ...run, goal };
}

function nextStep(run: Summary): string {
  const choices = describeRun(run).actions.map((name) => {
    const { purpose, typed } = ACTIONS[name];
    return `${purpose}: collaboration_${typed?.mcp ?? name}.`;
  });
  const ifAsked = choices.length > 0 ? ["Only if the user asks:", ...choices] : [];
  return [adviceOn(run), ...ifAsked].join(" ");
}

function adviceOn(run: Summary): string {
  switch (run.status) {
    case "running":
      return "Call collaboration_wait.";
    case "waiting":
      return "Put the open items to the user (collaboration_status lists them). Do not answer for them.";
    case "completed":
      return `Read it with collaboration_${traitsOf(run).isReview ? "findings" : "result"}.`;
    case "degraded":
      return "Tell the user that it is not approved, and the cause. collaboration_result has the best effort.";
    default:
      return "Tell the user, with the cause.";
  }
}
