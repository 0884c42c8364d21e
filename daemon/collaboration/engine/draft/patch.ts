import type { LedgerItem } from "../../../protocol/collaboration";
import { Refusal } from "../refusal";
import type { DraftVersion } from "../state/records";

export interface Edit {
  old_text: string;
  new_text: string;
}

/** Applies exact replacements in order: all of them, or none. */
export function applyEdits(content: string, edits: Edit[]): string {
  return edits.reduce((text, edit, index) => {
    const at = text.indexOf(edit.old_text);
    if (at === -1) {
      throw new Refusal(
        `Edit ${index + 1}: old_text is not in the draft, so nothing was changed. Copy it exactly from draft_read.`,
      );
    }
    if (text.includes(edit.old_text, at + 1)) {
      throw new Refusal(
        `Edit ${index + 1}: old_text occurs more than once, so nothing was changed. Include more of the text around it.`,
      );
    }
    return text.slice(0, at) + edit.new_text + text.slice(at + edit.old_text.length);
  }, content);
}

export function anchorIn(draft: DraftVersion | null, quote: string): LedgerItem["anchor"] {
  const at = draft?.content.indexOf(quote) ?? -1;
  if (!draft || at === -1) {
    throw new Refusal(
      `This quote is not in the draft: ${JSON.stringify(quote)}. Copy a few words exactly, with their Markdown, or leave the quote out.`,
    );
  }
  return { version: draft.version, line: draft.content.slice(0, at).split("\n").length, quote };
}
