import { isOver } from "../../../present/run";
import type { Cause } from "../../../protocol/collaboration";
import type { Control } from "../../../protocol/collaboration-api";
import { BridgeError, option, wording } from "../../../protocol/errors";
import { closeItem, idsOf, itemNamed, openItems, recordDecision } from "../state/ledger";
import { postMessage } from "../state/messages";
import type { MessageRecord } from "../state/records";
import type { StoredRun } from "../state/stored-run";
import { renewedBudget } from "./budget";
import { NO_STALLS } from "./progress";
import { voidStaleReview } from "./review";

export const STOPPED: Cause = {
  code: "stopped",
  message: "The daemon was stopped. Resume every such run with start, or this one with continue.",
};

export function requireUnfinished({ run }: StoredRun): void {
  if (isOver(run)) {
    const hasEnded = `Collaboration ${run.id} is ${run.status} and can no longer change.`;
    throw new BridgeError(
      "conflict",
      run.status === "completed"
        ? wording`${hasEnded} Follow it up: start a new one with ${option("from", run.id)}.`
        : `${hasEnded} Start a new one.`,
    );
  }
}

export function say(stored: StoredRun, text: string, idempotencyKey: string | null): MessageRecord {
  const [earlier] = idempotencyKey === null ? [] : stored.all("messages", { idempotencyKey });
  if (earlier && earlier.text !== text) {
    throw new BridgeError(
      "conflict",
      `That idempotency key sent ${earlier.id}, which has another text. Use a new key.`,
    );
  }
  if (earlier) return earlier;

  requireUnfinished(stored);
  const message = postMessage(stored, { author: "user", kind: "guidance", text, idempotencyKey });
  afterUserInput(stored);
  return message;
}

export function decide(stored: StoredRun, itemId: string, text: string): void {
  const item = itemNamed(stored.state, itemId);
  const isRetry = item?.closedBy === "user" && item.resolution === text;
  if (isRetry) return;

  requireUnfinished(stored);
  if (!item || item.status === "closed") {
    const open = stored.state.ledger.filter(({ status }) => status !== "closed");
    const choices = open.length > 0 ? `Open: ${idsOf(open)}.` : "Nothing is open.";
    throw new BridgeError(
      item ? "conflict" : "not_found",
      `${item ? `${item.id} is already closed` : `There is no item "${itemId}"`}. ${choices} A decision settles an item; only the agents can approve.`,
    );
  }
  closeItem(stored, item, { by: "user", resolution: text });
  recordDecision(stored, "user", item.id, text);
  stored.mode.onDecision?.(stored, item.id, text);
  afterUserInput(stored);
  resumeIfAnswered(stored);
}

export function resumeIfAnswered(stored: StoredRun): void {
  if (stored.run.status === "waiting" && openItems(stored.state.ledger, "question").length === 0) {
    stored.setStatus("running");
  }
}

export function afterUserInput(stored: StoredRun): void {
  stored.update({ stalls: NO_STALLS });
  voidStaleReview(stored);
}

function pause(stored: StoredRun): void {
  requireUnfinished(stored);
  const { status, cause, id } = stored.run;
  if (status === "degraded") {
    throw new BridgeError("conflict", `Collaboration ${id} is degraded, so nothing is running.`);
  }
  if (cause?.code === "user") return;
  stored.setStatus("paused", {
    code: "user",
    message: "You paused this run. It stays paused until you continue it.",
  });
}

export function resume(stored: StoredRun): void {
  requireUnfinished(stored);
  const { run } = stored;
  if (run.status === "running") return;
  if (run.status === "waiting") {
    throw new BridgeError(
      "conflict",
      `${run.cause?.message ?? ""} Answer with decide, and the run goes on.`,
    );
  }
  if (run.status === "degraded") stored.update({ budget: renewedBudget(run), stalls: NO_STALLS });
  const parts = run.step.parts.map((part) => ({ ...part, setbacks: [] }));
  stored.update({ step: { ...run.step, parts } });
  stored.setStatus("running");
}

function cancel(stored: StoredRun): void {
  if (stored.run.status === "cancelled") return;
  requireUnfinished(stored);
  stored.setStatus("cancelled");
}

export const CONTROL_EFFECTS: Record<Control, (stored: StoredRun) => void> = {
  pause,
  continue: resume,
  cancel,
};

/** Holds a run that would otherwise go on by itself at the next start. */
export function holdForStop(stored: StoredRun): void {
  const { status, resumeAt } = stored.run;
  if (status === "running" || resumeAt !== null) stored.setStatus("paused", STOPPED);
}
