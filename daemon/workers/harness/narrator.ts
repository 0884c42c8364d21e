import type { TurnEvent } from "../../protocol/turn";
import type { TurnContext } from "./adapter";

const ACTIVITY_INTERVAL_MS = 250;
const SUMMARY_CHARS = 200;

type ProgressKind = Extract<TurnEvent, { type: "progress" }>["kind"];

/** Tells the daemon what a runtime says and does, such that each text appears once. */
export class Narrator {
  private readonly streamed = new Map<string, string>();
  private lastActivity = -Infinity;

  constructor(private readonly turn: Pick<TurnContext, "emit">) {}

  delta(itemId: string, delta: string): void {
    if (!delta) return;
    this.streamed.set(itemId, (this.streamed.get(itemId) ?? "") + delta);
    this.turn.emit({ type: "text", itemId, delta });
  }

  /** The whole text is what counts, whether or not it was streamed first. */
  complete(itemId: string, text: string): void {
    const sent = this.streamed.get(itemId) ?? "";
    if (text.startsWith(sent)) {
      this.delta(itemId, text.slice(sent.length));
    } else {
      this.turn.emit({ type: "text_discarded", itemId });
      this.turn.emit({ type: "text", itemId: `${itemId}-whole`, delta: text });
    }
    this.streamed.delete(itemId);
  }

  discardUnfinished(): void {
    for (const itemId of this.streamed.keys()) this.turn.emit({ type: "text_discarded", itemId });
    this.streamed.clear();
  }

  progress(kind: ProgressKind, text: string): void {
    if (text.trim()) this.turn.emit({ type: "progress", kind, text });
  }

  /** One short line on what a tool is doing. Never pass it a tool's output. */
  tool(summary: string): void {
    const characters = Array.from(summary.replace(/\s+/g, " ").trim());
    const ellipsis = characters.length > SUMMARY_CHARS ? "…" : "";
    this.progress("tool", characters.slice(0, SUMMARY_CHARS).join("") + ellipsis);
  }

  plan(steps: { text: string; done: boolean }[]): void {
    this.progress(
      "plan",
      steps.map(({ text, done }) => `[${done ? "x" : " "}] ${text}`).join("\n"),
    );
  }

  busy(): void {
    if (performance.now() - this.lastActivity < ACTIVITY_INTERVAL_MS) return;
    this.lastActivity = performance.now();
    this.turn.emit({ type: "activity" });
  }
}
