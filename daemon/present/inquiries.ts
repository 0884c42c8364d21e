// How every surface puts an agent's permission request or question, and reads the answer.
import type { Inquiry, InquiryOutcome } from "../protocol/conversation";
import { dateAndTime } from "./wording";
import { decisionIn } from "./yes-or-no";

export const INQUIRY_OUTCOMES: Record<InquiryOutcome, string> = {
  once: "allowed once",
  turn: "allowed for the turn",
  thread: "allowed for the thread",
  no: "declined",
  answered: "answered",
  expired: "declined, as no answer came in time",
  withdrawn: "withdrawn, as the turn has ended",
};

/** Where it applies, how far a lasting yes goes, and what silence means. */
export function termsOf({ request, deadline }: Inquiry): string[] {
  const { cwd, covers } = request.kind === "permission" ? request : {};
  return [
    ...(cwd ? [`In ${cwd}`] : []),
    ...(covers ? [lastingYesInWords(covers)] : []),
    `No answer by ${dateAndTime(deadline)} means no.`,
  ];
}

export function lastingYesInWords(covers: string): string {
  return `A yes for the turn or thread allows ${covers}.`;
}

/** A number chooses that option. Nothing, if the reply is no answer to a permission request. */
export function answerTo({ request }: Inquiry, reply: string): string | undefined {
  if (request.kind === "permission") return decisionIn(reply) ? reply : undefined;
  const chosen = /^\d+\.?$/.test(reply) ? request.options[Number(reply) - 1] : undefined;
  return chosen ?? reply;
}
