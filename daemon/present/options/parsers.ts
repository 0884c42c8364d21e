import parseDuration from "parse-duration";
import type { z } from "zod";
import { MAX_USER_TEXT_CHARS } from "../../protocol/collaboration-api";
import { BridgeError, invalidInput } from "../../protocol/errors";
import { missedRuleSchema, routineAccessSchema } from "../../protocol/routine";
import { routineNameSchema } from "../../protocol/routine-api";
import { figure } from "../wording";

const DURATION =
  /^(\d+(\.\d+)?\s*(ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)\s*)+$/i;
const WHOLE_NUMBER = /^(\d+|\d{1,3}([,_]\d{3})+)$/;

/** Every number needs its unit: "30" could be seconds or minutes. */
export function durationMs(text: string): number {
  if (/\dM$/.test(text.trim())) {
    throw invalidInput(`"${text}" may mean minutes or months. Write m for minutes, or d for days.`);
  }
  const ms = DURATION.test(text.trim()) ? Math.round(parseDuration(text) ?? 0) : 0;
  if (ms <= 0) {
    throw invalidInput("Give a length of time with its unit, such as 90s, 30m or 1h30m.");
  }
  return ms;
}

/** A parser for a whole number within the bounds that the daemon sets for it. */
export function wholeNumber(bounds: z.ZodNumber): (text: string) => number {
  return (text) => {
    const value = Number(text.replace(/[,_]/g, ""));
    if (WHOLE_NUMBER.test(text.trim()) && bounds.safeParse(value).success) return value;
    const max = bounds.maxValue ?? Infinity;
    const upTo = max < Number.MAX_SAFE_INTEGER ? `to ${figure(max)}` : "up";
    throw invalidInput(`Give a whole number from ${bounds.minValue ?? 0} ${upTo}.`);
  };
}

/** Not an option's parser, whose error would repeat the whole text. */
export function userText(name: string, text: string): string {
  if (text.trim() === "") {
    throw invalidInput(`The ${name} is empty. Put it in words, within quotes.`);
  }
  if (text.length > MAX_USER_TEXT_CHARS) {
    throw new BridgeError(
      "too_large",
      `The ${name} has ${figure(text.length)} characters, and the limit is ${figure(MAX_USER_TEXT_CHARS)}. Shorten it; long material goes in a file, with new --source.`,
    );
  }
  return text;
}

export const routineName = parserOf(routineNameSchema);
export const missedRule = parserOf(missedRuleSchema);
export const routineAccess = parserOf(routineAccessSchema);

/** For a schema whose own message says what to type. */
function parserOf<Value>(schema: z.ZodType<Value>): (text: string) => Value {
  return (text) => {
    const parsed = schema.safeParse(text);
    if (parsed.success) return parsed.data;
    throw invalidInput(parsed.error.issues.map(({ message }) => message).join(" "));
  };
}

export function namedCheck(written: string): [name: string, command: string] {
  const [, name, command] = /^\s*([A-Za-z][\w-]*)\s*=([^]*)$/.exec(written) ?? [];
  if (name !== undefined && command !== undefined) return [name, command];
  throw invalidInput('Give a name and a command, as in "lint=npm run lint".');
}

export function findingIds(written: string): string[] {
  if (/^p\d+(,p\d+)*$/i.test(written)) return written.toUpperCase().split(",");
  throw invalidInput("Write it as P1, or as P1,P3 with no space.");
}
