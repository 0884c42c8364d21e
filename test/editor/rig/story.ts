import { afterAll, afterEach, beforeAll } from "vitest";
import { TestBridge } from "../../support/daemon";
import { setUpRealAgents } from "../../support/real-agents";
import { type Script, type ScriptedModel, startScriptedModel } from "../../support/scripted-model";
import { type Editor, type EditorWindow, startEditor } from ".";

export interface Story {
  bridge: TestBridge;
  editor: Editor;
  window: EditorWindow;
}

/**
 * One window, with its sidebar open and the real agents on a script, for all the tests of a suite.
 * `prepare` may give the folder to open. `ready` is called before the first test.
 */
export function shareWindow(
  script: Script,
  ready: (story: Story) => unknown,
  prepare?: (bridge: TestBridge) => string,
): void {
  let bridge: TestBridge;
  let model: ScriptedModel;
  let editor: Editor;
  let window: EditorWindow;

  beforeAll(async () => {
    model = await startScriptedModel(script);
    bridge = new TestBridge();
    const { env } = setUpRealAgents({ home: bridge.home, modelUrl: model.url });
    Object.assign(bridge.env, env, { PATH: bridge.env.PATH });
    const folder = prepare?.(bridge);
    editor = await startEditor(bridge, { "window.autoDetectColorScheme": true });
    window = await editor.openWindow(folder);
    await window.openSidebar();
    await ready({ bridge, editor, window });
  });

  afterEach(async ({ task }) => {
    if (task.result?.state === "fail") await window.screenshot(`failed ${task.name.slice(0, 40)}`);
  });

  afterAll(async () => {
    try {
      await editor?.close();
    } finally {
      await bridge.dispose().finally(() => model.close());
    }
  });
}
