import { Preview } from "../agents/preview";
import type { TurnEvent } from "../protocol/turn";

const MAX_CHARS = 1_000_000;
const MAX_REMARK_CHARS = 200;

/** A program gives only its last message as the answer, and that may be just "see above". */
export class WholeAnswer {
  private readonly streamed = new Preview("", MAX_CHARS);

  add(event: TurnEvent): void {
    this.streamed.add(event);
  }

  /** With all that came before it, except remarks such as "Let me run the tests." */
  endingWith(last: string): string {
    const earlier = this.streamed
      .passages()
      .slice(0, last === "" ? undefined : -1)
      .map((passage) => passage.trim())
      .filter((passage) => passage.length > MAX_REMARK_CHARS || passage.includes("\n"))
      .filter((passage) => !last.includes(passage));
    return [...earlier, last].filter(Boolean).join("\n\n");
  }
}
