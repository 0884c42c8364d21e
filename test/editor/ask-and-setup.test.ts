// One daemon and one story: each test goes on from where the last one ended.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest";
import { eventually, TestBridge } from "../support/daemon";
import { StandIn } from "../support/mattermost/server";
import { lacks } from "../support/needs";
import { ScriptedAgent } from "../support/scripted-worker";
import { type Editor, type EditorWindow, startEditor } from "./rig";
import { card, pageIn, statusItem } from "./rig/pages";

const CODE = "export const total = (items) => items.reduce((a, b) => a + b);\n";

describe.skipIf(lacks("code-server", "chromium"))("asking an agent, and setting up", () => {
  let bridge: TestBridge;
  let agent: ScriptedAgent;
  let chat: StandIn;
  let editor: Editor;
  let window: EditorWindow;
  let project: string;

  const page = () => pageIn(window);
  const click = (name: string) => page().getByRole("button", { name, exact: true }).click();
  const dialogButton = (name: string | RegExp) =>
    window.page.locator(".monaco-dialog-box").getByRole("button", { name });

  async function type(boxName: string, text: string): Promise<void> {
    const box = page().getByRole("textbox", { name: boxName });
    await eventually(async () => expect(await box.inputValue()).toBe(""));
    await box.fill(text);
    await box.press("Enter");
  }

  beforeAll(async () => {
    bridge = new TestBridge();
    agent = new ScriptedAgent(join(bridge.home, "ant"));
    bridge.writeConfig({ agents: { ant: agent.section() } });
    project = join(bridge.home, "shop");
    mkdirSync(project);
    writeFileSync(join(project, "cart.js"), CODE);
    chat = await StandIn.start();
    editor = await startEditor(bridge, {
      "window.autoDetectColorScheme": true,
      "security.workspace.trust.enabled": true,
      "security.workspace.trust.startupPrompt": "never",
    });
  });

  afterEach(async ({ task }) => {
    if (task.result?.state === "fail") await window.screenshot(`failed ${task.name.slice(0, 40)}`);
  });

  afterAll(async () => {
    try {
      await editor?.close();
    } finally {
      await bridge.dispose().finally(() => chat.close());
    }
  });

  it("starts nothing until the workspace is trusted", async () => {
    window = await editor.openWindow(project, async (restricted) => {
      window = restricted;
      await window.page.locator(".statusbar-item", { hasText: "Restricted Mode" }).click();
      const trust = window.page
        .locator(".workspace-trust-editor")
        .getByRole("button", { name: /^Trust/ });
      await trust.first().waitFor();
      expect(await statusItem(window, "Agent Bridge").count()).toBe(0);
      expect(existsSync(bridge.paths.stateDir)).toBe(false);
      await trust.first().click();
    });
    await statusItem(window, "Agent Bridge").waitFor();
    await window.page.keyboard.press("Escape");
    await window.command("View: Close All Editors");
  });

  it("sends the selection, asks about the folder, streams, and asks for permission", async () => {
    agent.behave({
      steps: [
        { say: "It throws on an empty cart, since reduce has no start value. " },
        { permission: { title: "Run the tests", detail: "npm test\u001b]0;; rm -r data\u0007" } },
        { question: "What should an empty cart cost?", options: ["0", "null"] },
      ],
    });
    await window.page.getByRole("treeitem", { name: "cart.js" }).click();
    await window.page.locator(".view-line", { hasText: "total" }).click();
    await window.page.keyboard.press("Control+A");
    await window.command("Agent Bridge: Ask Agent");
    await page().getByRole("button", { name: "Do not send cart.js, line 1" }).waitFor();
    await window.screenshot("ask-new");
    await type("Ask ant", "What can go wrong here?");
    await dialogButton("Allow This Folder").waitFor();
    await window.screenshot("ask-folder");
    await dialogButton("Allow This Folder").click();

    await card(window, "ant: Working").getByText("It throws on an empty cart").waitFor();
    await card(window, "Asks for permission").getByText("rm -r data").waitFor();
    const [{ prompt, request }] = agent.journal("turn");
    expect(prompt).toContain(`From cart.js, line 1:\n\`\`\`javascript\n${CODE}\`\`\``);
    expect(request.session.cwd).toBe(project);
    await window.screenshots("ask-permission");

    await click("Allow Once");
    await card(window, "Asks you").getByRole("button", { name: "null" }).waitFor();
    await type("Answer ant", " nothing");
    await card(window, /^ant$/).getByText("start value. allowednothing").waitFor();
  });

  it("follows up in the same session, stops, and retries", async () => {
    agent.behave({ steps: [{ say: "Looking. " }, { hold: "go" }, { say: "Done." }] });
    await type("Ask a follow-up", "Fix it");
    await card(window, "ant: Working").getByText("Looking.").waitFor();
    await click("Stop");
    await card(window, "ant: Stopped").waitFor();
    agent.release("go");
    await click("Retry");
    await card(window, /^ant$/).getByText("Looking. Done.").waitFor();
    const turns = agent.journal("turn");
    expect(turns.map(({ sessionId }) => sessionId)).toEqual(Array(3).fill(turns[0].sessionId));
    expect(turns[1].prompt).not.toContain("cart.js");
    await window.screenshot("ask-follow-up");
    await window.command("View: Close All Editors");
  });

  it("connects Mattermost, and keeps the token in the .env alone", async () => {
    const { token } = chat.bot;
    const step = (number: number) => `Connect Mattermost (${number}/3)`;
    const told = (text: string) =>
      window.page.locator(".quick-input-message", { hasText: text }).waitFor();
    await window.command("Agent Bridge: Connect Mattermost");
    await window.answer(step(1), chat.url);
    await window.answer(step(2), "wrongwrongwrong");
    await told("does not accept this token");
    await window.answer(step(2), token);
    await window.answer(step(3), "ada, eve");
    await told("named eve");
    await window.screenshot("mattermost-people");
    await window.answer(step(3), "@Ada");
    await window.notification("Connected. Send @bridge").waitFor();

    const post = chat.dm(chat.ada, "Hello");
    await eventually(() => expect(chat.botPosts(post).at(-1)?.message).toContain("Done."));
    const files = readdirSync(bridge.home, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => join(parentPath, name));
    const holdsToken = (file: string) => existsSync(file) && readFileSync(file).includes(token);
    expect(files.filter(holdsToken)).toEqual([bridge.paths.envFile]);
  });

  it("installs the MCP launcher only after a yes", async () => {
    const launcher = join(bridge.home, ".local/bin/agent-bridge");
    await window.command("Agent Bridge: Install MCP");
    await dialogButton("Install").waitFor();
    await window.screenshot("install");
    expect(existsSync(launcher)).toBe(false);
    await dialogButton("Install").click();
    await window.notification("Codex was not found").waitFor();
    expect(existsSync(launcher)).toBe(true);
    await window.command("Notifications: Clear All Notifications");
  });

  it("has a walkthrough whose pictures load", async () => {
    await window.command("Welcome: Open Walkthrough...");
    await window.page
      .locator(".quick-input-list")
      .getByText("Get Started with Agent Bridge")
      .click();
    await page().getByText("Both approved v2").waitFor();
    await window.screenshots("walkthrough");
    const steps = {
      "Check your agents": "Sandbox",
      "Give them a goal": "Write one draft",
      "Reach them from elsewhere": "This editor",
    };
    for (const [title, words] of Object.entries(steps)) {
      await window.page.locator(".getting-started-step", { hasText: title }).click();
      await page().getByText(words).waitFor();
      await window.screenshot(`walkthrough ${title}`);
    }
    await window.command("View: Close All Editors");
  });

  it("lets Doctor name a mistake in the configuration while no daemon can start", async () => {
    await window.command("Agent Bridge: Stop Daemon");
    await statusItem(window, "Agent Bridge: stopped").waitFor();
    bridge.writeConfig("agnets: {}");
    await window.command("Agent Bridge: Doctor");
    await card(window, "config").getByText("agnets").first().waitFor();
    await window.screenshots("doctor");

    bridge.writeConfig({});
    await click("Check Again");
    await page().getByText("agnets").first().waitFor({ state: "detached" });
  });
});
