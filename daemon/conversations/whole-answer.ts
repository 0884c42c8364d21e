import { Preview } from "../agents/preview";
import type { TurnEvent } from "../protocol/turn";

const MAX_CHARS = 1_000_000;
const MAX_REMARK_CHARS = 200;
const POINTS_BACK = /^$|\b(above|earlier|previous|as I (said|wrote))\b/i;
/** One sentence that says only what the agent does next. */
const ANNOUNCES = /^(\w+,? )?(let me|let['’]s|I['’]ll|I will|I['’]m \w+ing)\b(?!.*[.!?]\s)/i;

/** A program gives only its last message as the answer, and that may be just "see above". */
export class WholeAnswer {
  private readonly streamed = new Preview("", MAX_CHARS);

  /** A routine's answer can be a bare word for "nothing to report", which no remark may spoil. */
  constructor(private readonly isUnattended: boolean) {}

  add(event: TurnEvent): void {
    this.streamed.add(event);
  }

  /** With all that came before it, except remarks such as "Let me run the tests." that it does not need. */
  endingWith(last: string): string {
    const needsRemarks = last.length <= MAX_REMARK_CHARS && POINTS_BACK.test(last);
    const earlier = this.streamed
      .passages()
      .slice(0, last === "" ? undefined : -1)
      .map((passage) => passage.trim())
      .filter((passage) => needsRemarks || !this.isRemark(passage))
      .filter((passage) => !last.includes(passage));
    return [...earlier, last].filter(Boolean).join("\n\n");
  }

  private isRemark(passage: string): boolean {
    if (passage.length > MAX_REMARK_CHARS || passage.includes("\n")) return false;
    return this.isUnattended || ANNOUNCES.test(passage);
  }
}
