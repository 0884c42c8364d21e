import type { LiveTurn, TurnEvent } from "../protocol/turn";

const MAX_CHARS = 50_000;
const KEPT_ACTIONS = 5;

/** What a running turn has streamed so far. Of a long text it keeps the end. */
export class Preview {
  private progress: string | null = null;
  private actions: string[] = [];
  private readonly items = new Map<string, string>();
  private isCut = false;
  private chars = 0;

  constructor(
    private readonly turnId: string,
    private readonly maxChars = MAX_CHARS,
  ) {}

  /** Each is one message of the agent's, such as what it wrote between two tool calls. */
  passages(): string[] {
    this.dropOldest();
    return [...this.items.values()];
  }

  view(): LiveTurn {
    const whole = this.passages().join("\n\n");
    const text = this.isCut ? `…${whole}` : whole;
    return { id: this.turnId, text, progress: this.progress, actions: this.actions };
  }

  add(event: TurnEvent): void {
    switch (event.type) {
      case "text":
        this.items.set(event.itemId, (this.items.get(event.itemId) ?? "") + event.delta);
        this.chars += event.delta.length;
        this.progress = null;
        // Cutting copies the text, so it is not done for each piece.
        if (this.chars > 2 * this.maxChars) this.dropOldest();
        return;
      case "text_discarded":
        this.chars -= this.items.get(event.itemId)?.length ?? 0;
        this.items.delete(event.itemId);
        return;
      case "progress":
        this.progress = event.text;
        if (event.kind === "tool")
          this.actions = [...this.actions, event.text].slice(-KEPT_ACTIONS);
        return;
      case "research":
        this.progress = `${event.kind}: ${event.target}`;
        return;
    }
  }

  private dropOldest(): void {
    for (const [id, text] of this.items) {
      const excess = this.chars - this.maxChars;
      if (excess <= 0) return;
      this.isCut = true;
      if (text.length > excess) this.items.set(id, text.slice(excess));
      else this.items.delete(id);
      this.chars -= Math.min(excess, text.length);
    }
  }
}
