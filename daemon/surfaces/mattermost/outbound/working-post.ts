import type { Clock } from "../../../host/clock";
import { excerpt } from "../../../present/plain-text";
import type { TurnEvent } from "../../../protocol/turn";
import { code, paragraphs } from "../text/format";
import { splitMarkdown } from "../text/split";
import { EditThrottle } from "./throttle";

const SHOWN_CHARS = 2500;
/** All of it is parsed for each edit, to find whether the end is within a code block. */
const KEPT_CHARS = 30_000;

export function workingLine(agent: string): string {
  return `:hourglass_flowing_sand: **${agent}** is working…`;
}

/** A running turn's latest progress and text, as one post shows them. */
export class WorkingPost {
  private readonly texts = new Map<string, string>();
  private readonly throttle: EditThrottle;
  private progress = "";

  constructor(
    clock: Clock,
    private readonly agent: string,
    show: (text: string) => void,
  ) {
    this.throttle = new EditThrottle(clock, () => show(this.render()));
  }

  take(event: TurnEvent): void {
    const hadText = this.texts.size > 0;
    if (event.type === "text") {
      const text = (this.texts.get(event.itemId) ?? "") + event.delta;
      this.texts.set(event.itemId, text.length > 2 * KEPT_CHARS ? text.slice(-KEPT_CHARS) : text);
    } else if (event.type === "text_discarded") {
      this.texts.delete(event.itemId);
    } else if (event.type === "progress") {
      this.progress = excerpt(event.text, 200);
    } else {
      return;
    }
    if (!hadText && event.type === "text") this.throttle.inAMoment();
    else this.throttle.soon();
  }

  close(): void {
    this.throttle.cancel();
  }

  private render(): string {
    const parts = splitMarkdown(
      [...this.texts.values()].join("\n\n").slice(-KEPT_CHARS),
      SHOWN_CHARS,
    );
    const heading = [workingLine(this.agent), this.progress && code(this.progress)].join(" ");
    return paragraphs(heading.trim(), parts.length > 1 && "…", parts.at(-1));
  }
}
