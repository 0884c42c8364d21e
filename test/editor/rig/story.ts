// An editor is slow to start, so a test file has one window, which all its chapters share.
import { rmSync } from "node:fs";
import { afterAll, afterEach, beforeAll, beforeEach } from "vitest";
import { TestBridge } from "../../support/daemon";
import { type Editor, type EditorWindow, startEditor } from "./";
import { statusItem } from "./pages";

export const RUNS = "Collaborations";

export let bridge: TestBridge;
/** The one that the window has open. */
export let folder: string;
export let editor: Editor;
export let window: EditorWindow;

interface Story {
  /** Fills the throwaway home, and gives the folder to open. */
  prepare(): string | Promise<string>;
  settings?: Record<string, unknown>;
  beforeDaemon?(window: EditorWindow): Promise<void>;
}

export function shareWindow({ prepare, settings, beforeDaemon }: Story): void {
  beforeAll(async () => {
    bridge = new TestBridge();
    folder = await prepare();
    editor = await startEditor(bridge, settings);
    window = await editor.openWindow(folder, beforeDaemon);
    await window.openSidebar();
  });

  beforeEach(({ task, skip }) => {
    const hasFailed = task.suite?.tasks.some(
      ({ type, result }) => type === "test" && result?.state === "fail",
    );
    skip(hasFailed === true, "An earlier step of this chapter has failed.");
  });

  afterEach(async ({ task }) => {
    if (task.result?.state === "fail") await window.screenshot(`failed ${task.name.slice(0, 40)}`);
  });

  afterAll(async () => {
    try {
      await editor?.close();
    } finally {
      await bridge.dispose();
    }
  });
}

/**
 * Gives a chapter a tidy window, with those views unfolded, and a daemon that has no history.
 * So a chapter can run alone. Within it, each test goes on from where the last one ended.
 */
export async function beginChapter(views: string[], config: object = {}): Promise<void> {
  await bridge.stop();
  await statusItem(window, "Agent Bridge: stopped").waitFor();
  rmSync(bridge.paths.stateDir, { recursive: true });
  rmSync(bridge.paths.envFile, { force: true });
  bridge.writeConfig(config);
  await window.command("Agent Bridge: Start Daemon");
  await window.command("View: Close All Editors");
  await window.clearNotifications();
  await window.showViews(views);
  await window.view(RUNS).getByText("No collaborations yet").waitFor();
}

export async function latestRun() {
  return (await bridge.json(["collaborations"])).collaborations[0];
}
