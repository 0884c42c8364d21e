import type { Cause } from "../../protocol/collaboration";
import { BridgeError } from "../../protocol/errors";
import { option } from "../../protocol/option-wording";
import { answerConsent } from "../coding/consents";
import type { Board } from "../state/board";
import { closeItem, findById, openItems, recordDecision } from "../state/ledger";
import { postMessage } from "../state/messages";
import { isFinal, type MessageRecord } from "../state/records";
import { renewedBudget } from "./budget";
import { NO_STALLS } from "./progress";
import { voidStaleReview } from "./review";

export const STOPPED: Cause = {
  code: "stopped",
  message: "The daemon was stopped. Resume every such run with start, or this one with continue.",
};

export function requireUnfinished({ run }: Board): void {
  if (isFinal(run.status)) {
    const advice =
      run.status === "completed"
        ? `Follow it up: start a new one with ${option("from", run.id)}.`
        : "Start a new one.";
    throw new BridgeError(
      "conflict",
      `Collaboration ${run.id} is ${run.status} and can no longer change. ${advice}`,
    );
  }
}

export function say(board: Board, text: string, idempotencyKey: string | null): MessageRecord {
  const [earlier] = idempotencyKey === null ? [] : board.all("messages", { idempotencyKey });
  if (earlier && earlier.text !== text) {
    throw new BridgeError(
      "conflict",
      `That idempotency key sent ${earlier.id}, which has another text. Use a new key.`,
    );
  }
  if (earlier) return earlier;

  requireUnfinished(board);
  const message = postMessage(board, { author: "user", kind: "guidance", text, idempotencyKey });
  afterUserInput(board);
  return message;
}

export function decide(board: Board, itemId: string, text: string): void {
  const item = findById(board.state.ledger, itemId);
  const isRetry = item?.closedBy === "user" && item.resolution === text;
  if (isRetry) return;

  requireUnfinished(board);
  if (!item || item.status === "closed") {
    const open = board.state.ledger.filter(({ status }) => status !== "closed").map(({ id }) => id);
    const choices = open.length > 0 ? `Open: ${open.join(", ")}.` : "Nothing is open.";
    throw new BridgeError(
      item ? "conflict" : "not_found",
      `${item ? `${item.id} is already closed` : `There is no item "${itemId}"`}. ${choices} A decision settles an item; only the agents can approve.`,
    );
  }
  closeItem(board, item, { by: "user", resolution: text, status: "closed" });
  recordDecision(board, "user", item.id, text);
  answerConsent(board, item.id, text);
  afterUserInput(board);
  if (board.run.status === "waiting" && openItems(board.state.ledger, "question").length === 0) {
    board.setStatus("running");
  }
}

export function afterUserInput(board: Board): void {
  board.update({ stalls: NO_STALLS });
  voidStaleReview(board);
}

export function pause(board: Board): void {
  requireUnfinished(board);
  const { status, cause, id } = board.run;
  if (status === "degraded") {
    throw new BridgeError("conflict", `Collaboration ${id} is degraded, so nothing is running.`);
  }
  if (cause?.code === "user") return;
  board.setStatus("paused", { code: "user", message: "You paused it. Continue it to go on." });
}

export function resume(board: Board): void {
  requireUnfinished(board);
  const { run } = board;
  if (run.status === "running") return;
  if (run.status === "waiting") {
    throw new BridgeError(
      "conflict",
      `${run.cause?.message ?? ""} Answer with decide, and the run goes on.`,
    );
  }
  if (run.status === "degraded") board.update({ budget: renewedBudget(run), stalls: NO_STALLS });
  const parts = run.step.parts.map((part) => ({ ...part, setbacks: [] }));
  board.update({ step: { ...run.step, parts } });
  board.setStatus("running");
}

export function cancel(board: Board): void {
  if (board.run.status === "cancelled") return;
  requireUnfinished(board);
  board.setStatus("cancelled");
}

/** Holds a run that would otherwise go on by itself at the next start. */
export function holdForStop(board: Board): void {
  const { status, resumeAt } = board.run;
  if (status === "running" || resumeAt !== null) board.setStatus("paused", STOPPED);
}
