import { commitInWords, outcomeInWords, slotInWords } from "../../../protocol/routine-wording";
import type { Report } from "../../../routines/context";
import { endingText } from "../outbound/turn-wording";
import type { OutgoingMessage } from "../outbox";
import { resultOf } from "../runs/result";
import { code, paragraphs, quoted } from "../text/format";
import { selfPauseText } from "./wording";

type Message = Pick<OutgoingMessage, "text" | "files">;

/** The bridge's own words come first, where an unclosed code block cannot swallow them. */
export function reportMessage(report: Report): Message {
  const { routine, receipt } = report;
  const { text, files } = contentOf(report);
  const heading = [
    `**Routine** ${code(routine.name)}`,
    slotInWords(receipt.slot, routine.schedule.timeZone),
    ...(receipt.trigger === "catch_up" ? ["made up for late"] : []),
    ...(receipt.commit === null ? [] : [commitInWords(receipt.commit)]),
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
