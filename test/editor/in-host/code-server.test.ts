import { expect, onTestFinished, test } from "vitest";
import { testBridge } from "../../support/daemon";
import { lacks } from "../../support/needs";
import { startEditor } from "../rig";
import { IN_HOST } from "./paths";

test.skipIf(lacks("code-server", "chromium"))(
  "the in-host suite passes in code-server",
  async () => {
    const editor = await startEditor(testBridge());
    onTestFinished(() => editor.close());
    const { exitCode, log } = await editor.runInHost(IN_HOST);
    expect(exitCode, log).toBe(0);
    expect(log.match(/passed: /g), log).toHaveLength(5);
  },
);
