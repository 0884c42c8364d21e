import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { eventually } from "../../support/daemon";
import { readText, writeFiles } from "../../support/git-repository";
import { StandIn } from "../../support/mattermost/server";
import { ScriptedAgent } from "../../support/scripted-worker";
import { ComposerPage } from "../rig/composer";
import { card, pageButton, pageIn, statusItem } from "../rig/pages";
import { beginChapter, bridge, latestRun, window } from "../rig/story";

export function setup(): void {
  let chat: StandIn;
  const page = () => pageIn(window);

  /** A picture that loses its styles is black on black. */
  async function expectDrawn(words: string): Promise<void> {
    const fillOf = (shape: Element) => getComputedStyle(shape).fill;
    expect(await page().getByText(words).evaluate(fillOf)).not.toBe("rgb(0, 0, 0)");
    expect(await page().locator("rect").first().evaluate(fillOf)).toBe("none");
  }

  beforeAll(async () => {
    chat = await StandIn.start();
    const agent = new ScriptedAgent(join(bridge.home, "chatty"), { steps: [{ say: "Done." }] });
    await beginChapter(["Agents", "Mattermost"], { agents: { chatty: agent.section() } });
  });
  afterAll(() => chat?.close());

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
    await window.screenshots("mattermost-people");
    await window.answer(step(3), "@Ada");
    await window.expectNotification("Connected. Send @bridge");

    const post = chat.dm(chat.ada, "Hello");
    await eventually(() => expect(chat.botPosts(post).at(-1)?.message).toContain("Done."));
    const files = readdirSync(bridge.home, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => join(parentPath, name));
    const holdsToken = (file: string) => existsSync(file) && readFileSync(file).includes(token);
    expect(files.filter(holdsToken)).toEqual([bridge.paths.envFile]);
  });

  it("shows why Mattermost refuses it, and reconnects", async () => {
    writeFileSync(bridge.paths.envFile, "MATTERMOST_TOKEN=wrong\n");
    await window.rowAction("Mattermost", /connected as/, "Reconnect");
    await window.row("Mattermost", /refused since/).waitFor();
    await window.screenshots("mattermost");
    await window.rowAction("Mattermost", /refused since/, "Connect Mattermost");
    await window.prompt("Connect Mattermost (1/3)").waitFor();
    expect(await window.input.inputValue()).toBe(chat.url);
    await window.input.press("Escape");

    writeFileSync(bridge.paths.envFile, `MATTERMOST_TOKEN=${chat.bot.token}\n`);
    // By its address, since the daemon's own next attempt may come before the click.
    await window.rowAction("Mattermost", new URL(chat.url).host, "Reconnect");
    await window.row("Mattermost", /connected as/).waitFor();
  });

  it("attaches a folder from outside the workspace", async () => {
    writeFiles(bridge.home, {
      "papers/tides.md": "Twice a day.\n",
      "papers/charts/key.md": "Key\n",
    });
    await window.command("Agent Bridge: New Collaboration with Folders…");
    await window.prompt("Attach Folders").waitFor();
    // Until the dialog has listed its first folder, it may overwrite what is typed.
    const listed = (name: string) =>
      window.page.locator(".quick-input-list").getByText(name, { exact: true });
    await listed("..").waitFor();
    const papers = join(bridge.home, "papers/");
    await eventually(async () => {
      await window.input.fill(papers);
      await listed("charts").waitFor({ timeout: 2000 });
      expect(await window.input.inputValue()).toBe(papers);
    });
    await window.page
      .locator(".quick-input-widget")
      .getByRole("button", { name: "Attach" })
      .click();
    const composer = new ComposerPage(window);
    await composer.chip("papers").waitFor();
    await composer.set({ Kind: "Report" });
    await composer.send("When are the tides?");
    const { id, dir } = await latestRun();
    expect(readText(dir, "source/papers/tides.md")).toBe("Twice a day.\n");
    await bridge.json(["cancel", id]);
    await window.command("View: Close All Editors");
  });

  it("installs the MCP launcher only after a yes", async () => {
    const launcher = join(bridge.home, ".local/bin/agent-bridge");
    await window.command("Agent Bridge: Install MCP");
    await window.dialogButton("Install").waitFor();
    await window.screenshots("install");
    expect(existsSync(launcher)).toBe(false);
    await window.dialogButton("Install").click();
    await window.expectNotification("Codex was not found");
    expect(existsSync(launcher)).toBe(true);
    await window.clearNotifications();
  });

  it("has a walkthrough whose pictures load", async () => {
    await window.command("Welcome: Open Walkthrough...");
    await window.page
      .locator(".quick-input-list")
      .getByText("Get Started with Agent Bridge")
      .click();
    await expectDrawn("Both approved v2");
    await window.screenshots("walkthrough");
    const steps = {
      "Check your agents": "Sandbox",
      "Give them a goal": "Write one draft",
      "Reach them from elsewhere": "This editor",
    };
    for (const [title, words] of Object.entries(steps)) {
      await window.page.locator(".getting-started-step", { hasText: title }).click();
      await expectDrawn(words);
      await window.screenshots(`walkthrough ${title}`);
    }
    await window.command("View: Close All Editors");
  });

  it("lets Doctor name a mistake in the configuration while no daemon can start", async () => {
    await window.command("Agent Bridge: Stop Daemon");
    await statusItem(window, "Agent Bridge: stopped").waitFor();
    bridge.writeConfig("agnets: {}");
    await window.command("Agent Bridge: Doctor");
    await card(window, "config").getByText("agnets").first().waitFor();
    await card(window, "config").getByRole("button", { name: "Open Configuration" }).waitFor();
    await window.screenshots("doctor");

    bridge.writeConfig({});
    await pageButton(window, "Check Again").click();
    await page().getByText("agnets").first().waitFor({ state: "detached" });
  });
}
