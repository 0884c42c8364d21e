import { mkdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { expect } from "vitest";
import { eventually, type TestBridge } from "../../support/daemon";
import { pathOf } from "../../support/needs";
import { startCodeServer } from "./code-server";
import { type InHostSuite, runInHost } from "./in-host";
import { statusItem } from "./pages";
import { EditorWindow } from "./window";

export type { EditorWindow };

/** Only catches a hang: it is far above what a busy machine needs. */
const UI_TIMEOUT_MS = 80_000;

const BROWSER_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

export interface Editor {
  /** Opens a folder, by default an empty one, and awaits the daemon. It is slow: share a window. */
  openWindow(
    folder?: string,
    beforeDaemon?: (window: EditorWindow) => Promise<void>,
  ): Promise<EditorWindow>;
  /** Runs a module's `run()` in the extension host, as @vscode/test-electron does. */
  runInHost(suite: InHostSuite): Promise<{ exitCode: number; log: string }>;
  /** Ends the browser and the server. A daemon outlives its editor, so dispose the bridge next. */
  close(): Promise<void>;
}

/**
 * Real VS Code (code-server) with the packaged extension installed, in a real browser. It lives in
 * the bridge's home and environment, so disposing the bridge also checks that it left no process.
 */
export async function startEditor(
  bridge: TestBridge,
  settings: Record<string, unknown> = {},
): Promise<Editor> {
  const dir = join(bridge.home, "editor");
  const env = { ...bridge.env };
  // The daemon must come from the VSIX, not from this checkout.
  delete env.AGENT_BRIDGE_ROOT;
  const server = await startCodeServer({ dir, env, settings });
  const browser = await chromium
    .launch({
      executablePath: pathOf("chromium"),
      args: BROWSER_FLAGS,
      env: { HOME: dir, PATH: "/usr/bin:/bin" },
    })
    .catch(async (error) => {
      await server.stop();
      throw error;
    });

  // One profile, so that a second window finds the first one's cache and trusted folders.
  const profile = await browser.newContext({ viewport: { width: 1500, height: 850 } });
  // With no GPU, a spinning icon keeps a core busy.
  await profile.addInitScript(() => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(".codicon, .codicon::before, .progress-bit { animation: none !important }");
    document.adoptedStyleSheets.push(sheet);
  });

  async function newPage(folder = join(dir, "project")) {
    mkdirSync(folder, { recursive: true });
    const page = await profile.newPage();
    page.setDefaultTimeout(UI_TIMEOUT_MS);
    return { page, url: `${server.url}?folder=${encodeURIComponent(folder)}` };
  }

  return {
    async openWindow(folder, beforeDaemon) {
      const { page, url } = await newPage(folder);
      await page.goto(url);
      const window = new EditorWindow(page);
      await beforeDaemon?.(window);
      await expectIsolatedDaemon(bridge);
      await statusItem(window, "Agent Bridge").waitFor();
      return window;
    },

    async runInHost(suite) {
      const { page, url } = await newPage();
      return runInHost(page, url, suite);
    },

    close: () => browser.close().finally(server.stop),
  };
}

/** No test goes on with a daemon that could find an agent outside the throwaway home. */
async function expectIsolatedDaemon(bridge: TestBridge): Promise<void> {
  await eventually(() => expect(bridge.daemonPid()).toBeDefined(), UI_TIMEOUT_MS);
  const variables = readFileSync(`/proc/${bridge.daemonPid()}/environ`, "utf8").split("\0");
  const folders = variables
    .find((entry) => entry.startsWith("PATH="))!
    .slice("PATH=".length)
    .split(delimiter);
  const notTheEditors = folders.filter((folder) => !folder.endsWith("/remote-cli"));
  expect(notTheEditors.join(delimiter)).toBe(bridge.env.PATH);
  expect(variables).toContain("AGENT_BRIDGE_EXTRA_PATH=");
}
