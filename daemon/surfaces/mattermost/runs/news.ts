import { openQuestions } from "../../../present/states";
import type { Summary } from "../../../protocol/collaboration";
import type { Context } from "../context";
import type { OutgoingMessage } from "../outbox";
import { resultOf } from "./result";
import { haltText, questionText } from "./wording";

/** The user paused the run or stopped the daemon, and needs no telling. */
const OWN_PAUSES = ["user", "stopped"];

export function questionKey(collaboration: string, item: string): string {
  return `collaboration:${collaboration}:${item}`;
}

export function standingOf(run: Summary): string {
  return `${run.status}:${run.cause?.code ?? ""}`;
}

/** The posts that say how a run stands, if that is worth any. A question has a key of its own. */
export async function newsOf(
  { collaborations }: Context,
  run: Summary,
  key: string,
): Promise<Omit<OutgoingMessage, "to">[]> {
  const { id, status, cause } = run;
  if (status === "running") return [];
  if (status === "paused" && OWN_PAUSES.includes(cause?.code ?? "")) return [];
  const detail = await collaborations.get({ id });
  // It has moved on meanwhile, and that event brings another look.
  if (detail.status !== status) return [];
  if (status === "completed" || status === "degraded") {
    const artifact = await collaborations.artifact({ id });
    return artifact.status === status ? [{ key, ...resultOf(detail, artifact) }] : [];
  }
  const questions = openQuestions(detail);
  if (status !== "waiting" || questions.length === 0) return [{ key, text: haltText(run) }];
  return questions.map((item) => ({
    key: questionKey(id, item.id),
    text: questionText(detail, item, questions.length === 1),
  }));
}
