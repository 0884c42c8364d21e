import { join } from "node:path";
import { runTests } from "@vscode/test-electron";
import { expect, test } from "vitest";
import { testBridge } from "../../support/daemon";
import { IN_HOST } from "./paths";

const FOR_THE_SCREEN = /^(DISPLAY|XAUTHORITY|WAYLAND_DISPLAY|XDG_RUNTIME_DIR|SYSTEMROOT)$/i;

test("the in-host suite passes in desktop VS Code", async () => {
  const { home, env } = testBridge();
  // The runner passes on this process's variables, unless each is unset by name.
  const inherited = Object.keys(process.env).filter((name) => !FOR_THE_SCREEN.test(name));
  const unset = Object.fromEntries(inherited.map((name) => [name, undefined]));
  const exitCode = await runTests({
    ...IN_HOST,
    // Without VSCODE_CLI the editor takes its PATH from a login shell, and finds the user's own agents.
    extensionTestsEnv: { ...unset, ...env, USERPROFILE: home, VSCODE_CLI: "1" },
    launchArgs: [
      "--disable-extensions",
      "--disable-telemetry",
      `--user-data-dir=${join(home, "editor")}`,
    ],
  });
  expect(exitCode).toBe(0);
});
