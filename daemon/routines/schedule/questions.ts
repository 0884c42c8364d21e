// What is asked where a schedule is not wholly understood. Nothing is guessed, and no word dropped.
import { invalidInput } from "../../protocol/errors";

export const EXAMPLES = '"weekdays at 9am", "every 2 hours" or "tomorrow 14:00"';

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

export function twoDigits(number: number): string {
  return String(number).padStart(2, "0");
}

/** A bare "5" could be either, and so could "5:30". "9:30" and "05:30" are in the morning. */
export function needsMeridiem(hour: string, hasMinutes: boolean): boolean {
  return !hour.startsWith("0") && Number(hour) <= (hasMinutes ? 6 : 12);
}
