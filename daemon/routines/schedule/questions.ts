// What is asked where a schedule is not wholly understood. Nothing is guessed, and no word dropped.
import { invalidInput } from "../../protocol/errors";

export const EXAMPLES = '"weekdays at 9am", "every 2 hours" or "tomorrow 14:00"';

/** The first and last hour that anyone would call so. */
const DAY_PARTS: Record<string, [number, number]> = {
  morning: [1, 11],
  afternoon: [12, 18],
  evening: [16, 23],
  night: [18, 23],
};
const LAST_HOUR_OF_NIGHT = 6;

export function notUnderstood(words: string) {
  return invalidInput(
    `What does "${words.trim()}" mean in this schedule? Say it another way, as in ${EXAMPLES}.`,
  );
}

export function whatTime(words: string) {
  return invalidInput(`At what time? Add it, as in "${words} at 9am" or "${words} at 14:00".`);
}

export function morningOrEvening(hour: number, minute: number) {
  const time = minute === 0 ? `${hour}` : `${hour}:${twoDigits(minute)}`;
  return invalidInput(`Is that ${time}am or ${time}pm? Write one of those.`);
}

export function whichDay(example: string) {
  return invalidInput(`On which day? Name one, as in "${example}".`);
}

export function whichMidnight() {
  return invalidInput(
    "Is that midnight at the start of the day or at its end? Write 00:00 or 23:59.",
  );
}

/** `namesDay`: 1am on "Friday night" is on Saturday to some people, and on Friday to others. */
export function requireWithin(dayPart: string, hour: number, minute: number, namesDay: boolean) {
  const time = `${twoDigits(hour)}:${twoDigits(minute)}`;
  const [first = 0, last = 23] = DAY_PARTS[dayPart] ?? [];
  const isAfterMidnight = dayPart === "night" && hour <= LAST_HOUR_OF_NIGHT;
  if (isAfterMidnight && namesDay) {
    throw invalidInput(
      `${time} is after midnight. Name the day that it falls on, without "night".`,
    );
  }
  if (isAfterMidnight || (hour >= first && hour <= last)) return;
  throw invalidInput(`Is ${time} meant, or the ${dayPart}? Give only the time, with am or pm.`);
}

export function twoDigits(number: number): string {
  return String(number).padStart(2, "0");
}

/** A bare "5" could be either, and so could "5:30". "9:30" and "05:30" are in the morning. */
export function needsMeridiem(hour: string, hasMinutes: boolean): boolean {
  return !hour.startsWith("0") && Number(hour) <= (hasMinutes ? 6 : 12);
}
