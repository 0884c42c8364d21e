// Why a thread's queue waits, in words.
import type { Hold, LimitHold, Thread } from "../protocol/conversation";
import { dateAndTime } from "./wording";

/** Such as "held until 2026-03-08 14:05, at codex's usage limit". `start` names that command. */
export function holdsInBrief({ holds }: Pick<Thread, "holds">, start: string): string {
  return `held ${holds.map((hold) => holdInBrief(hold, start)).join(", and ")}`;
}

function holdInBrief(hold: Hold, start: string): string {
  switch (hold.reason) {
    case "stopped":
      return `until ${start}`;
    case "terminal":
      return "while its session is open in a terminal";
    case "usage_limit":
      return `until ${dateAndTime(hold.until)}, at ${hold.agent}'s usage limit`;
  }
}

export function limitOf({ holds }: Pick<Thread, "holds">): LimitHold | undefined {
  return holds.find((hold) => hold.reason === "usage_limit");
}

/** `until` is its time, for a surface that has a time zone to give it in. */
export function limitInWords(
  { agent, resetIsKnown }: Pick<LimitHold, "agent" | "resetIsKnown">,
  until: string,
): string {
  return resetIsKnown
    ? `${agent} has reached its usage limit. The work is held until ${until}, and then goes on by itself.`
    : `${agent} has reached a usage limit, and its reset time is not known. The work is held, and is tried again at ${until} and then at least hourly.`;
}

export function isInTerminal({ holds }: Pick<Thread, "holds">): boolean {
  return holds.some(({ reason }) => reason === "terminal");
}

export const SAID_ELSEWHERE = { terminal: "said in a terminal", copy: "from the copied session" };
