import type { FrameLocator, Locator } from "playwright-core";
import type { EditorWindow } from "./window";

/** The one timeline, thread or report that is in sight. */
export function pageIn(window: EditorWindow): FrameLocator {
  return window.page
    .locator("iframe.webview.ready:visible")
    .contentFrame()
    .frameLocator("#active-frame");
}

/** A card, by its author and title: "codex: Wrote v1". */
export function card(window: EditorWindow, name: string | RegExp): Locator {
  return pageIn(window).getByRole("article", { name });
}

export function pageButton(window: EditorWindow, name: string): Locator {
  return pageIn(window).getByRole("button", { name, exact: true });
}

export function statusItem(window: EditorWindow, text: string): Locator {
  return window.page.locator(`.statusbar-item[aria-label^="${text}"]`);
}
