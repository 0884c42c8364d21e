import type { LiveTurn, TurnEvent } from "../protocol/turn";

const MAX_CHARS = 50_000;

/** What a running turn has streamed so far. Of a long text it keeps the end. */
export class Preview {
  private progress: string | null = null;
  private readonly items = new Map<string, string>();
  private isCut = false;

  constructor(private readonly turnId: string) {}

  view(): LiveTurn {
    const text = (this.isCut ? "…" : "") + [...this.items.values()].join("\n\n");
    return { id: this.turnId, text, progress: this.progress };
  }

  add(event: TurnEvent): void {
    switch (event.type) {
      case "text":
        this.items.set(event.itemId, (this.items.get(event.itemId) ?? "") + event.delta);
        this.progress = null;
        this.dropOldest();
        return;
      case "text_discarded":
        this.items.delete(event.itemId);
        return;
      case "progress":
        this.progress = event.text;
        return;
      case "research":
        this.progress = `${event.kind}: ${event.target}`;
        return;
    }
  }

  private dropOldest(): void {
    let excess = [...this.items.values()].reduce((sum, text) => sum + text.length, -MAX_CHARS);
    for (const [id, text] of this.items) {
      if (excess <= 0) return;
      this.isCut = true;
      if (text.length > excess) this.items.set(id, text.slice(excess));
      else this.items.delete(id);
      excess -= text.length;
    }
  }
}
