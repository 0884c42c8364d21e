import type { Action } from "./messages";

/** The buttons of one drawing of a page, and what each of them does. */
export class Actions {
  private readonly handlers = new Map<string, () => unknown>();

  /** The id must name the thing acted on, since a click may come from an earlier drawing. */
  add(id: string, label: string, handler: () => unknown, isPrimary = false): Action {
    this.handlers.set(id, handler);
    return { id, label, isPrimary };
  }

  async run(id: string): Promise<void> {
    await this.handlers.get(id)?.();
  }
}
