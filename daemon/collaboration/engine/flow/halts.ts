import type { Cause, Status } from "../../../protocol/collaboration";
import { ROUTINE_KEY_PREFIX } from "../../../protocol/routine";
import { afterLimit } from "../../../host/limit-wait";
import { counted, dateAndTime } from "../../../present/wording";
import { label } from "../gate/dialogue-checks";
import { openItems } from "../state/ledger";
import type { Part, Setback, State } from "../state/records";
import { spentBudgetCause } from "./budget";
import { stallCause } from "./progress";

const FUTILE_TO_RETRY: Setback["code"][] = [
  "usage_limit",
  "logged_out",
  "not_installed",
  "unsupported",
];

export interface Halt {
  status: Status;
  cause: Cause;
  resumeAt: number | null;
}

/** Why no turn can start now, if there is a reason. */
export function findHalt(state: State, now: number): Halt | null {
  const questions = openItems(state.ledger, "question");
  if (questions.length > 0) {
    const message = `Waiting for your answer to ${questions.map(label).join(", ")}.`;
    return { status: "waiting", cause: { code: "question", message }, resumeAt: null };
  }

  const exhausted = stallCause(state) ?? spentBudgetCause(state.run);
  if (exhausted) return { status: "degraded", cause: exhausted, resumeAt: null };

  const halts = state.run.step.parts.map((part) => haltOfPart(state, part, now));
  return halts.find((halt) => halt?.status === "degraded") ?? halts.find(Boolean) ?? null;
}

/** Nobody is there to continue it. */
export function isRoutine({ idempotencyKey }: State["run"]): boolean {
  return idempotencyKey?.startsWith(ROUTINE_KEY_PREFIX) ?? false;
}

function haltOfPart({ run, seats }: State, part: Part, now: number): Halt | null {
  const last = part.setbacks.at(-1);
  if (part.done || !last) return null;
  const who = `${seats[part.seat].agent} (${part.seat})`;

  if (last.code === "usage_limit" && (last.resetsAt !== undefined || isRoutine(run))) {
    const resumeAt = afterLimit(last.resetsAt, isRoutine(run) ? run.createdAt : now, now).until;
    const message = `${who} has reached its usage limit. The run goes on by itself at ${dateAndTime(resumeAt)}.`;
    return { status: "paused", cause: { code: last.code, message }, resumeAt };
  }
  if (FUTILE_TO_RETRY.includes(last.code)) {
    const message = `${who} cannot work: ${last.message} Once that is fixed, continue the run.`;
    return { status: "degraded", cause: { code: last.code, message }, resumeAt: null };
  }
  if (part.setbacks.length > run.budget.retries) {
    const message = `${who} did not finish its part of the ${run.phase} phase in ${counted(part.setbacks.length, "turn")}. ${last.message} Continue the run to try again.`;
    return { status: "degraded", cause: { code: last.code, message }, resumeAt: null };
  }
  return null;
}
