// Where a schedule that is typed without quotes ends, and the prompt begins. The daemon reads it.
import { invalidInput } from "../../protocol/errors";
import type { ScheduleRequest } from "../../protocol/routine-api";

export const DAY = "(?:sun|mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?)(?:day)?s?";
export const MONTH =
  "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)";
const ZONE = String.raw`(utc|gmt)([+-][\d:]+)?|[ecmp][sd]?t|[bijk]st|[cew]es?t|(africa|america|asia|atlantic|australia|europe|pacific)/\S+`;
const UNIT = "[smhdw]|secs?|seconds?|mins?|minutes?|hrs?|hours?|days?|weeks?|months?|years?";

/** Words that a schedule can end with. */
const FIRM = wordsOf(
  `${DAY}([-/]${DAY})*|(week|work)(day|end)s?|${ZONE}|${UNIT}|quarter|fortnight|everyday`,
  "today|tomorrow|tonight|noon|midday|midnight|(morning|afternoon|evening|night)s?|o['’]?clock",
  "(bi-?|half-)?(hour|dai|night|week|fortnight|month|quarter|year|annual)ly|[ap]\\.?m\\.?|sharp",
  String.raw`(\d+(\.\d+)?(${UNIT}))+\d*|\d*[:./-]\d[\d:./tzapm+-]*|\d+[ap]\.?m\S*|\d+(st|nd|rd|th)`,
);
/** Words that belong to it only if a firm one follows. */
const LOOSE = wordsOf(
  "every|each|an?|per|on|at|in|of|the|and|&|@|to|through|from|between|except|but|not|past|after",
  "next|this|other|once|twice|times|half|first|second|third|fourth|last|business|working",
  String.raw`\d+(\.\d+)?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|fifteen|twenty|thirty|${MONTH}`,
);
/** Pairs of loose words that end one all the same. */
const FIRM_PAIR = wordsOf(String.raw`(at|to|and|${MONTH}) \d+|\d+\S* (of )?(${MONTH})|\d+ past`);
const HAS_CAPITAL = wordsOf(String.raw`${DAY}([-/]${DAY})*|${MONTH}|${ZONE}|[ap]\.?m\.?`);
const CITY_TIME = /^\s+(?:(?:New|Los|Hong) )?(?:\p{Lu}\p{L}+|my|local) time(?=[\s,:]|$)/u;
const MAY_GO_ON =
  /^(at|on|from|except|excluding|skipping|until|till|unless|but|only|starting|beginning|during|between|before|after|(for|in) \d+)\b( \S+)?/;
/** These often begin a prompt, and are in doubt only if a word of time comes soon after. */
const JOINS = wordsOf(
  "and|or|not?|skip|without|w/o|for|in|at|on|from|except|excluding|until|till|unless|but|only|starting",
);
const JOINED_WORDS = 4;
const MAY_QUALIFY =
  /^(\(\S+|[+-]\d\d?:?\d\d|(eastern|central|mountain|pacific|msk|week(day|end)s|while)\b|((new|los|hong) )?\p{L}+ time\b)/iu;
/** Such as "in Berlin" or "SGT". */
const MAY_BE_ZONE = /^(in \p{Lu}\S*|[A-Z]{2,3}T\b)/u;

function wordsOf(...patterns: string[]): RegExp {
  return new RegExp(`^(${patterns.join("|")})$`, "i");
}

/**
 * `begun` is what an option has taken of the schedule already. A colon, a new line or a word with
 * a capital always ends it.
 */
export function splitSchedule(text: string, begun = ""): { schedule: string; rest: string } {
  let end = 0;
  let previous = begun.split(" ").at(-1) ?? "";
  for (const match of text.matchAll(/[^\S\n]*(\S+)/gy)) {
    const word = (match[1] ?? "").replace(/[,:]$|(?<!\.m)\.$/, "");
    const isSentence = previous !== "" && /^\p{Lu}/u.test(word) && !HAS_CAPITAL.test(word);
    if (isSentence || !(FIRM.test(word) || LOOSE.test(word))) break;
    if (FIRM.test(word) || FIRM_PAIR.test(`${previous} ${word}`))
      end = match.index + match[0].length;
    if (match[0].endsWith(":")) break;
    previous = word;
  }
  if (end > 0) end += CITY_TIME.exec(text.slice(end))?.[0].length ?? 0;

  const isClosed = /:$/.test(text.slice(0, end) || begun) || /^[^\S\n]*[\n:]/.test(text.slice(end));
  const schedule = `${begun} ${text.slice(0, end).trim()}`.trim().replace(/[,:]$/, "");
  const rest = text.slice(end).replace(/^\s*:?\s*/, "");
  if (schedule !== "" && !isClosed) requireClearEnd(text.slice(0, end), rest);
  return { schedule, rest };
}

function requireClearEnd(taken: string, rest: string): void {
  const [last = "", before = ""] = taken.trim().split(" ").reverse();
  const mayBeginPrompt =
    /^\p{Lu}\p{Ll}+$/u.test(last) && !LOOSE.test(before) && /^\p{Ll}/u.test(rest);
  const unclear = mayBeginPrompt ? last : unclearStart(rest);
  if (unclear === undefined) return;
  throw invalidInput(
    `Is "${unclear}" a part of the schedule? Put a colon where the schedule ends and the prompt begins.`,
  );
}

function unclearStart(rest: string): string | undefined {
  const [unclear] = MAY_GO_ON.exec(rest) ?? MAY_QUALIFY.exec(rest) ?? MAY_BE_ZONE.exec(rest) ?? [];
  if (unclear !== undefined) return unclear;
  const [first = "", ...next] = rest.split(/[\s,]+/, 1 + JOINED_WORDS);
  const timeWord = next.findIndex((word) => FIRM.test(word) || /^holidays?$/i.test(word));
  if (!JOINS.test(first) || timeWord === -1) return undefined;
  return [first, ...next.slice(0, timeWord + 1)].join(" ");
}

/** Gives the option that holds words those that follow it, as in `--every 1d at 9am`. */
export function continueSchedule(given: ScheduleRequest, text: string) {
  if (given.cron !== undefined) return { schedule: given, rest: text };
  const field = (["at", "every", "when"] as const).find((name) => name in given) ?? "when";
  const { schedule, rest } = splitSchedule(text, given[field]);
  return { schedule: schedule === "" ? given : { ...given, [field]: schedule }, rest };
}
