import { join } from "node:path";
import type { Locator, Page } from "playwright-core";
import { expect } from "vitest";
import { eventually } from "../../support/daemon";

const OUTPUT_DIR = join(import.meta.dirname, "..", "output");
const ATTEMPT_MS = 10_000;
const ATTEMPTS = 12;

/** One editor window, in the words of someone who uses it. Every step waits for its outcome. */
export class EditorWindow {
  constructor(readonly page: Page) {}

  async openSidebar(width = 480): Promise<void> {
    await this.page.locator('.activitybar a.action-label[aria-label^="Agent Bridge"]').click();
    await this.view("Collaborations").waitFor();
    const box = (await this.page.locator(".part.sidebar").boundingBox())!;
    const y = box.y + box.height / 2;
    await this.page.mouse.move(box.x + box.width, y);
    await this.page.mouse.down();
    await this.page.mouse.move(box.x + width, y, { steps: 2 });
    await this.page.mouse.up();
    await this.page.mouse.move(box.x + 2 * width, y);
  }

  view(title: string): Locator {
    const header = this.page.locator(`.pane-header[aria-label="${title} Section"]`);
    return this.page.locator(".part.sidebar .pane", { has: header });
  }

  /** A tree row, by its label and description: "label, description". */
  row(view: string, name: string | RegExp): Locator {
    return this.view(view).getByRole("treeitem", { name });
  }

  /** Clicks one of the buttons that a row shows under the pointer. */
  async rowAction(view: string, name: string | RegExp, action: string): Promise<void> {
    const row = this.row(view, name);
    await retry(async () => {
      await row.hover();
      await row.getByRole("button", { name: action }).click({ timeout: ATTEMPT_MS });
    });
  }

  /** A plain click would toggle it, and whether a row starts folded can depend on when it was first drawn. */
  async unfold(view: string, name: string | RegExp, isUnfolded = true): Promise<void> {
    const row = this.row(view, name);
    const asWanted = row.and(this.page.locator(`[aria-expanded="${isUnfolded}"]`));
    await row.waitFor();
    await retry(async () => {
      if ((await asWanted.count()) === 0) await row.click({ timeout: ATTEMPT_MS });
      await asWanted.waitFor({ timeout: ATTEMPT_MS });
    });
  }

  fold(view: string, name: string | RegExp): Promise<void> {
    return this.unfold(view, name, false);
  }

  /** Unfolds these views besides Collaborations, and folds the others. */
  async showViews(wanted: string[]): Promise<void> {
    for (const title of ["Agents", "Routines", "Mattermost"]) {
      const header = this.view(title).locator(".pane-header");
      const isUnfolded = (await header.getAttribute("aria-expanded")) === "true";
      if (isUnfolded !== wanted.includes(title)) await header.locator(".title").click();
    }
  }

  clearNotifications(): Promise<void> {
    return this.command("Notifications: Clear All Notifications");
  }

  async reload(): Promise<void> {
    await Promise.all([this.page.waitForEvent("load"), this.command("Developer: Reload Window")]);
  }

  dialog(text: string): Locator {
    return this.page.locator(".monaco-dialog-box", { hasText: text });
  }

  dialogButton(name: string): Locator {
    return this.page.locator(".monaco-dialog-box").getByRole("button", { name });
  }

  /** A tree draws only the rows in sight, so this scrolls down until the row exists. */
  async scrollTo(view: string, row: Locator): Promise<void> {
    await eventually(async () => {
      await this.view(view)
        .locator(".pane-body")
        .hover({ position: { x: 4, y: 4 } });
      await this.page.mouse.wheel(0, 400);
      expect(await row.count()).toBeGreaterThan(0);
    });
  }

  /** Runs a palette command by its whole title, such as "Agent Bridge: Run Demo". */
  async command(title: string): Promise<void> {
    await this.chooseInPalette(`>${title}`, title);
  }

  /** Types into the input box with this title, and confirms. */
  async answer(title: string, text: string): Promise<void> {
    await this.prompt(title).waitFor();
    await this.input.fill(text);
    await this.input.press("Enter");
  }

  async pick(title: string, label: string | RegExp): Promise<void> {
    await this.prompt(title).waitFor();
    await this.choice(label).click();
  }

  async openFile(name: string): Promise<void> {
    await this.chooseInPalette(name, name);
    await this.page.locator(".editor-instance .monaco-editor.focused").waitFor();
  }

  /** A comment thread, by any of its text. */
  thread(text: string): Locator {
    return this.page.locator(".review-widget:visible", { hasText: text });
  }

  async typeInThread(thread: string, text: string): Promise<void> {
    const closedBox = this.thread(thread).locator(".review-thread-reply-button:visible");
    const box = this.thread(thread).locator(".comment-form .monaco-editor:visible");
    await closedBox.or(box).first().click();
    await box.click();
    await this.page.keyboard.insertText(text);
  }

  get input(): Locator {
    return this.page.locator(".quick-input-box input");
  }

  prompt(title: string): Locator {
    return this.page.locator(".quick-input-title", { hasText: title });
  }

  /** Looks in the list of notifications, since a toast goes by itself after a while. */
  async expectNotification(
    text: string | RegExp,
    inspect?: (entry: Locator) => Promise<unknown>,
  ): Promise<void> {
    const list = this.page.locator(".notifications-center.visible");
    const bell = this.page.locator('[id="status.notifications"]');
    if (!(await list.isVisible())) await bell.click();
    const entry = list.locator(".monaco-list-row", { hasText: text });
    await entry.waitFor();
    await inspect?.(entry);
    // A click on the last one's button closes the list.
    if (await list.isVisible()) await bell.click();
  }

  notificationButton(text: string, name: string): Promise<void> {
    return this.expectNotification(text, (entry) => entry.getByRole("button", { name }).click());
  }

  activeTab(name: string | RegExp): Locator {
    return this.page.locator(".tab.active", { hasText: name });
  }

  /** In the open editor, or in one side of the open diff. */
  async expectText(text: string, side?: "original" | "modified"): Promise<void> {
    const editor = side ? `.monaco-diff-editor .editor.${side}` : ".editor-instance";
    await this.page.locator(`${editor} .view-line`, { hasText: text }).first().waitFor();
  }

  async screenshot(name: string): Promise<void> {
    await this.page.screenshot({ path: join(OUTPUT_DIR, `${name}.png`) });
  }

  /** In a dark and a light theme, and only for `npm run screenshots`. */
  async screenshots(name: string): Promise<void> {
    if (!process.env.AGENT_BRIDGE_SCREENSHOTS) return;
    for (const [colorScheme, theme] of [
      ["dark", "vs-dark"],
      ["light", "vs"],
    ] as const) {
      await this.page.emulateMedia({ colorScheme });
      await this.page.locator(`.monaco-workbench.${theme}`).waitFor();
      for (const view of await this.page.locator("iframe.webview.ready:visible").all()) {
        const body = view.contentFrame().frameLocator("#active-frame").locator("body");
        await eventually(async () =>
          expect(await body.getAttribute("class")).toContain(colorScheme),
        );
      }
      await this.screenshot(`${name}-${colorScheme}`);
    }
  }

  /** A busy editor drops a key, or closes the palette when something else takes the focus. */
  private chooseInPalette(typed: string, label: string): Promise<void> {
    return retry(async (isAgain) => {
      // An open palette never lists a command that came later, as they do while a window loads.
      if (isAgain && (await this.input.isVisible())) await this.input.press("Escape");
      await this.page.keyboard.press("F1");
      await this.input.fill(typed, { timeout: ATTEMPT_MS });
      await this.choice(label).click({ timeout: ATTEMPT_MS });
    });
  }

  private choice(label: string | RegExp): Locator {
    const text = this.page.getByText(label, { exact: true });
    return this.page.locator(".quick-input-list .monaco-list-row", { has: text }).first();
  }
}

async function retry(step: (isAgain: boolean) => Promise<void>): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await step(attempt > 1);
    } catch (error) {
      if (attempt === ATTEMPTS) throw error;
    }
  }
}
