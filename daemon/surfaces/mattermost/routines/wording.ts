import { excerpt } from "../../../present/plain-text";
import type { Receipt, Routine } from "../../../protocol/routine";
import type { PlannedRoutine } from "../../../protocol/routine-api";
import {
  destinationInWords,
  missedRuleInWords,
  outcomeInWords,
  outlookInWords,
  promptOf,
  receiptInWords,
  routineStanding,
  slotInWords,
  taskInWords,
} from "../../../present/routine-wording";
import { code, paragraphs, quoted } from "../text/format";

const SHOWN_TASK_CHARS = 1000;

export function selfPauseText({ name, pausedBecause }: Routine): string | false {
  return (
    pausedBecause !== null &&
    paragraphs(
      `:pause_button: **This routine has paused itself.** Go on with ${code(`!routine resume ${name}`)}.`,
      quoted(pausedBecause),
    )
  );
}

export function routineText(routine: PlannedRoutine, channelId: string, now: number): string {
  const { name, destination, task } = routine;
  const words = promptOf(task);
  const results =
    destination === null
      ? `Read the results with ${code(`!routine runs ${name}`)}.`
      : `Results go to ${destination === channelId ? "this channel" : code(destinationInWords(destination))}.`;
  return paragraphs(
    `**Routine** ${code(name)}: ${routine.scheduleInWords}`,
    words && quoted(excerpt(words, SHOWN_TASK_CHARS)),
    code(taskInWords(task)),
    `${missedRuleInWords(routine)} ${results}`,
    outlookInWords(routine, now, "- ").join("\n"),
    selfPauseText(routine),
  );
}

export function routineListText(routines: Routine[]): string {
  const lines = routines.map((routine) => {
    const last = routine.lastRun
      ? ` · last run: ${outcomeInWords(routine.lastRun.outcome, routine.task)}`
      : "";
    return `- ${code(routine.name)}: ${routine.scheduleInWords} · ${routineStanding(routine)}${last}`;
  });
  return lines.join("\n") || "No routines yet. `!routine help` says how to add one.";
}

export function receiptText(receipt: Receipt, { schedule: { timeZone }, task }: Routine): string {
  const details = [receipt.summary, receipt.delivery.problem].flatMap((detail) =>
    detail ? [code(excerpt(detail, 300))] : [],
  );
  const facts = `${slotInWords(receipt.slot, timeZone)}: ${receiptInWords(receipt, timeZone, task)}`;
  return [facts, ...details].join(" · ");
}
