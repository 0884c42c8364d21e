import type { FrameLocator, Locator } from "playwright-core";
import { pageIn } from "./pages";
import type { EditorWindow } from "./window";

/** The composer that is in sight, in the words of someone who fills it in. */
export class ComposerPage {
  constructor(private readonly window: EditorWindow) {}

  get page(): FrameLocator {
    return pageIn(this.window);
  }

  get task(): Locator {
    return this.page.getByRole("textbox", { name: "Task" });
  }

  /** Resolves once the composer of that title has its fields. */
  async opened(title: string): Promise<void> {
    await this.window.activeTab(title).waitFor();
    await this.page.locator(".composer:has(.group) h1", { hasText: title }).waitFor();
  }

  /** By its command's title, which is also its own. */
  async open(title: string): Promise<void> {
    await this.window.command(`Agent Bridge: ${title}`);
    await this.opened(title);
  }

  field(label: string): Locator {
    return this.page.locator(".field").getByLabel(label, { exact: true });
  }

  button(name: string): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  chip(name: string): Locator {
    return this.button(`Do not send ${name}`);
  }

  /** Chooses or types each value, by its field's label. */
  async set(values: Record<string, string>): Promise<void> {
    for (const [label, value] of Object.entries(values)) {
      const field = this.field(label);
      const tag = await field.evaluate((element) => element.tagName);
      if (tag === "DIV") await field.getByRole("radio", { name: value, exact: true }).check();
      else if (tag === "SELECT") await field.selectOption({ label: value });
      else await field.fill(value);
    }
  }

  /** Presses Enter in the text, and resolves once the composer has made way for what it began. */
  async send(text?: string): Promise<void> {
    if (text !== undefined) await this.task.fill(text);
    const title = (await this.page.locator("h1").textContent())!;
    await this.task.press("Enter");
    await this.window.page.locator(".tab", { hasText: title }).waitFor({ state: "detached" });
  }

  /** New Collaboration, from the command to the run. */
  async start(kind: string, goal: string, values: Record<string, string> = {}): Promise<void> {
    await this.open("New Collaboration");
    await this.set({ Kind: kind, ...values });
    await this.send(goal);
  }
}
