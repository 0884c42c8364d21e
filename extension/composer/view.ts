import { excerpt, oneLine, plainText } from "../../daemon/present/plain-text";
import type { Surroundings } from "./form/facts";
import type { Group, Notice } from "./form/form";
import type { Field, GroupView, NoticeView } from "./messages";

const SUBTITLE_CHARACTERS = 200;

export function noticeView({ text, tone, output, fixes }: Notice): NoticeView {
  const buttons = fixes.map(({ label }) => label);
  return { text: plainText(text), tone, output: output && plainText(output), buttons };
}

export function groupViews(groups: Group[]): GroupView[] {
  return groups
    .filter(({ fields }) => fields.length > 0)
    .map(({ title, fields, notices }) => ({
      title,
      fields: fields.map(readable),
      notices: notices.map(noticeView),
    }));
}

export function subtitleOf({ earlier, edited }: Surroundings): string | undefined {
  if (!earlier) return edited?.name;
  const place = earlier.repository === null ? "" : ` · ${oneLine(earlier.repository)}`;
  return `After “${excerpt(earlier.goal, SUBTITLE_CHARACTERS)}”${place}`;
}

/** A finding or a thread's title is an agent's text, or a chat's. */
function readable(field: Field): Field {
  const { label, note, options } = field;
  return {
    ...field,
    label: oneLine(label),
    note: note && oneLine(note),
    options: options?.map((option) => ({ ...option, label: oneLine(option.label) })),
  };
}
