import { excerpt } from "../../../protocol/plain-text";
import type { Receipt, Routine } from "../../../protocol/routine";
import type { PlannedRoutine } from "../../../protocol/routine-api";
import {
  destinationInWords,
  missedRuleInWords,
  outcomeInWords,
  receiptInWords,
  routineStanding,
  slotInWords,
  taskInWords,
  upcomingInWords,
} from "../../../protocol/routine-wording";
import type { Report } from "../../../routines/context";
import { endingText } from "../outbound/turn-wording";
import type { OutgoingMessage } from "../outbox";
import { resultOf } from "../runs/wording";
import { code, paragraphs, quoted } from "../text/format";

type Message = Pick<OutgoingMessage, "text" | "files">;

/** The bridge's own words come first, where an unclosed code block cannot swallow them. */
export function reportMessage(report: Report): Message {
  const { routine, receipt } = report;
  const { text, files } = contentOf(report);
  const heading = [
    `**Routine** ${code(routine.name)}`,
    slotInWords(receipt.slot, routine.schedule.timeZone),
    ...(receipt.trigger === "catch_up" ? ["made up for late"] : []),
    outcomeInWords(receipt.outcome),
  ];
  const holdsBack = receipt.outcome === "waiting" && "No further run starts until this one ends.";
  return { text: paragraphs(heading.join(" · "), selfPauseText(routine), holdsBack, text), files };
}

function contentOf({ receipt, result }: Report): Message {
  const summary = quoted(receipt.summary ?? "");
  if (!result) return { text: summary };
  if ("collaboration" in result) {
    return result.artifact ? resultOf(result.collaboration, result.artifact) : { text: summary };
  }
  const files = result.turn.artifacts.map(({ path, name }) => ({ path, name }));
  // The turn's own advice for a time limit names a setting that a routine does not use.
  return { text: receipt.outcome === "timed_out" ? summary : endingText(result.turn), files };
}

function selfPauseText({ name, pausedBecause }: Routine): string | false {
  return (
    pausedBecause !== null &&
    paragraphs(
      `:pause_button: **This routine has paused itself.** Go on with ${code(`!routine resume ${name}`)}.`,
      quoted(pausedBecause),
    )
  );
}

export function routineText(routine: PlannedRoutine, channelId: string, now: number): string {
  const { name, destination, status } = routine;
  const upcoming = status === "active" ? upcomingInWords(routine, now) : [];
  const results =
    destination === null
      ? `Read the results with ${code(`!routine runs ${name}`)}.`
      : `Results go to ${destination === channelId ? "this channel" : code(destinationInWords(destination))}.`;
  return paragraphs(
    `**Routine** ${code(name)}: ${routine.scheduleInWords}`,
    code(taskInWords(routine.task)),
    `${missedRuleInWords(routine)} ${results}`,
    upcoming.length > 0
      ? ["Next:", ...upcoming.map((slot) => `- ${slot}`)].join("\n")
      : `It is ${routineStanding(routine)}.`,
    selfPauseText(routine),
  );
}

export function routineListText(routines: Routine[]): string {
  const lines = routines.map((routine) => {
    const last = routine.lastRun ? ` · last run: ${outcomeInWords(routine.lastRun.outcome)}` : "";
    return `- ${code(routine.name)}: ${routine.scheduleInWords} · ${routineStanding(routine)}${last}`;
  });
  return lines.join("\n") || "No routines yet. `!routine help` says how to add one.";
}

export function receiptText(receipt: Receipt, timeZone: string): string {
  const details = [receipt.summary, receipt.delivery.problem].flatMap((detail) =>
    detail ? [code(excerpt(detail, 300))] : [],
  );
  const facts = `${slotInWords(receipt.slot, timeZone)}: ${receiptInWords(receipt, timeZone)}`;
  return [facts, ...details].join(" · ");
}
