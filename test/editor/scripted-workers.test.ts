import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { writeFiles } from "../support/git-repository";
import { lacks } from "../support/needs";
import { ask } from "./chapters/ask";
import { composing } from "./chapters/composer";
import { needs } from "./chapters/needs";
import { routines } from "./chapters/routines";
import { runPage } from "./chapters/run-page";
import { setup } from "./chapters/setup";
import { threadPage } from "./chapters/thread-page";
import { timeline } from "./chapters/timeline";
import type { EditorWindow } from "./rig";
import { statusItem } from "./rig/pages";
import { bridge, shareWindow, window } from "./rig/story";

describe.skipIf(lacks("code-server", "chromium", "bwrap"))(
  "the installed VSIX, with scripted workers",
  () => {
    let beforeTrust: object;

    async function grantTrust(restricted: EditorWindow): Promise<void> {
      await restricted.page.locator(".statusbar-item", { hasText: "Restricted Mode" }).click();
      const trust = restricted.page
        .locator(".workspace-trust-editor")
        .getByRole("button", { name: /^Trust/ })
        .first();
      await trust.waitFor();
      beforeTrust = {
        statusItems: await statusItem(restricted, "Agent Bridge").count(),
        hasState: existsSync(bridge.paths.stateDir),
      };
      await trust.click();
      await statusItem(restricted, "Agent Bridge").waitFor();
      await restricted.page.keyboard.press("Escape");
      await restricted.command("View: Close All Editors");
    }

    shareWindow({
      prepare() {
        writeFiles(bridge.home, { "shop/cart.js": "" });
        return join(bridge.home, "shop");
      },
      settings: {
        "security.workspace.trust.enabled": true,
        "security.workspace.trust.startupPrompt": "never",
      },
      beforeDaemon: grantTrust,
    });

    it("starts nothing until the workspace is trusted", async () => {
      expect(beforeTrust).toEqual({ statusItems: 0, hasState: false });
      await window.view("Agents").getByText("No agent was found").waitFor();
    });

    describe("the composer", composing);
    describe("asking an agent", ask);
    describe("routines", routines);
    describe("a thread's page", threadPage);
    describe("a run's page", runPage);
    describe("what needs the user", needs);
    describe("the timeline and its daemon", timeline);
    describe("setting up", setup);
  },
);
