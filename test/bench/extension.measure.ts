import { statSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { startEditor } from "../editor/rig";
import { testBridge } from "../support/daemon";
import { lacks } from "../support/needs";
import { scratchFolder } from "../support/scratch";
import { median, megabytes, ms } from "./support/figures";
import { measure, report, sized } from "./support/run";

const TABLE = "The extension";
const WINDOWS = sized({ full: 2, small: 1, smoke: 0 });
const VSCE = "node_modules/@vscode/vsce/vsce";
const VSCE_FLAGS = [
  "--no-dependencies",
  "--allow-missing-repository",
  "--no-rewrite-relative-links",
];

measure("the size of the VSIX", async () => {
  const vsix = join(scratchFolder(), "agent-bridge.vsix");
  await execa(process.execPath, [VSCE, "package", ...VSCE_FLAGS, "--out", vsix]);
  report(TABLE, { What: "The VSIX", Measured: megabytes(statSync(vsix).size) });
});

/** VS Code's own figure: loading the bundle, and running `activate`. */
measure("activation", async ({ skip }) => {
  skip(WINDOWS === 0 || lacks("code-server", "chromium"));
  const editor = await startEditor(testBridge());
  onTestFinished(() => editor.close());

  const samples = { "Agent Bridge": [] as number[], "Merge Conflict": [] as number[] };
  for (let opened = 0; opened < WINDOWS; opened += 1) {
    const window = await editor.openWindow();
    await window.command("Developer: Show Running Extensions");
    for (const [name, times] of Object.entries(samples)) {
      const row = window.page.locator(".runtime-extensions-editor .extension", { hasText: name });
      const text = await row.locator(".activation-time").innerText();
      times.push(Number(/(\d+)ms/.exec(text)![1]));
    }
    await window.page.close();
  }

  const [ours, builtIn] = Object.values(samples).map((times) => ms(median(times)));
  report(TABLE, { What: "Activation", Measured: ours });
  report(TABLE, { What: "Activation of the built-in Merge Conflict", Measured: builtIn });
});
