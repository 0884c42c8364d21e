// The editor finds markup in plain strings: `$(name)` becomes an icon in labels and pickers, and
// `[text](command:...)` a link that runs a command in notifications. Every such string passes here.
import { excerpt, plainText } from "../../daemon/present/plain-text";
import { dateAndTime } from "../../daemon/present/wording";

const WORD_JOINER = "\u2060";
const MAX_LABEL_CHARACTERS = 200;
const MAX_NOTICE_CHARACTERS = 900;
const MAX_TOOLTIP_CHARACTERS = 1500;

export function label(text: string): string {
  return withoutMarkup(excerpt(text, MAX_LABEL_CHARACTERS));
}

export function notice(text: string): string {
  return withoutMarkup(excerpt(text, MAX_NOTICE_CHARACTERS));
}

/** A string, never a MarkdownString. Empty paragraphs are left out. */
export function tooltip(...paragraphs: (string | null | undefined)[]): string {
  const shown = paragraphs.flatMap((text) => {
    if (!text) return [];
    return text.length > MAX_TOOLTIP_CHARACTERS
      ? excerpt(text, MAX_TOOLTIP_CHARACTERS)
      : plainText(text);
  });
  return withoutMarkup(shown.join("\n\n"));
}

function withoutMarkup(text: string): string {
  return text.replace(/([$\]])\(/g, `$1${WORD_JOINER}(`);
}

/** The parts that there are, as one line. */
export function joined(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

/** The time of day, with the date only if it is not that of `since`. */
export function timeOf(at: number, since: number): string {
  const [day, time = ""] = dateAndTime(at).split(" ");
  return day === dateAndTime(since).split(" ")[0] ? time : dateAndTime(at);
}
