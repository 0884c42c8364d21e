import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { conversationMethods } from "../../../daemon/protocol/conversation-api";
import { routineMethods } from "../../../daemon/protocol/routine-api";
import { eventually } from "../../support/daemon";
import { TestRepository, writeFiles } from "../../support/git-repository";
import { ScriptedAgent } from "../../support/scripted-worker";
import { card, pageButton, statusItem } from "../rig/pages";
import { beginChapter, bridge, RUNS, window } from "../rig/story";

const TITLE = "Find out why refunds are a cent short.";
const GOAL = `${TITLE} It began when the tax rules moved to their own module.\n\n| a | b |`;

export function needs(): void {
  let agent: ScriptedAgent;
  const folder = () => join(bridge.home, "shop");
  const badge = () =>
    window.page.locator('.activitybar .badge[aria-label^="Agent Bridge"]:visible');

  async function expectNeeds(count: number): Promise<void> {
    await statusItem(window, `Agent Bridge: ${count} need`).waitFor();
    await badge().getByText(String(count)).waitFor();
  }

  beforeAll(() => {
    agent = new ScriptedAgent(join(bridge.home, "needy"), { steps: [{ say: "Hm." }] });
    const agents = { ant: agent.section({ roots: [folder()] }) };
    return beginChapter(["Agents", "Routines"], { agents });
  });
  afterAll(() => writeFiles(folder(), { till: null, web: null }));

  it("gives runs short titles, after their status and their repository", async () => {
    for (const name of ["till", "web"]) {
      mkdirSync(join(folder(), name));
      const { root } = new TestRepository({ "a.txt": name }, [], join(folder(), name));
      const seats = ["--initiator", "ant", "--peer", "ant", "--max-turns", "1"];
      await bridge.json(["new", "--goal", GOAL, "--repository", root, ...seats]);
    }
    for (const name of ["till/my project", "web/my project"]) {
      const row = window.row(RUNS, `${TITLE}, degraded · ${name}`);
      expect(await row.locator(".label-name").innerText()).toBe(
        `Degraded · ${name} · Scripted: ${TITLE}`,
      );
    }
    await window.command("Agent Bridge: Open Timeline");
    const choices = window.page.locator(".quick-input-list .label-description");
    await eventually(async () =>
      expect(await choices.allInnerTexts()).toEqual(
        expect.arrayContaining(["web/my project", "till/my project"]),
      ),
    );
    await window.input.press("Escape");
  });

  it("shows what needs the user after a reload, and tells of a request in a hidden tab", async () => {
    await expectNeeds(2);
    await window
      .row(RUNS, /^Degraded: Scripted/)
      .first()
      .hover();
    await window
      .row(RUNS, /^Degraded: Scripted/)
      .first()
      .getByRole("button")
      .click();
    await expectNeeds(1);

    agent.behave({ steps: [{ hold: "reloaded" }, { permission: { title: "Delete the cart" } }] });
    const request = { thread: "tidy", text: "Tidy up the checkout", cwd: folder() };
    await (await bridge.connect()).call(conversationMethods.send, request);
    await window.row("Agents", "Tidy up the checkout, working").click();
    await window.activeTab("Tidy up").waitFor();
    await window.openFile("cart.js");
    await window.command("View: Show Explorer");
    await window.reload();
    await expectNeeds(1);
    agent.release("reloaded");
    await expectNeeds(2);
    await window.expectNotification("waiting for you: Delete the cart");

    await badge().click({ force: true });
    await window.row(RUNS, "Permission: Delete the cart, ant · Tidy up the checkout").waitFor();
    const first = window.view(RUNS).locator('[role="treeitem"][data-index="0"]');
    expect(await first.getAttribute("aria-label")).toBe("Needs you, 2");
    await window.screenshots("needs");
    await window.command("Agent Bridge: Show What Needs You");
    await window.answer("What Needs You", "cart");
    await pageButton(window, "Refuse").click();
    expect(await window.page.locator(".tab", { hasText: "Tidy up" }).count()).toBe(1);
    await expectNeeds(1);
  });

  it("says when a routine ends, fails or is held", async () => {
    const daemon = await bridge.connect();
    const name = "nightly-dependency-report";
    const task = { kind: "agent" as const, prompt: "What is new?" };
    await daemon.call(routineMethods.add, { name, task, schedule: { everyMs: 12 * 3_600_000 } });
    await window.clearNotifications();
    agent.behave({ steps: [{ say: "Two updates." }] });
    await daemon.call(routineMethods.run, { name });
    await window.row("Routines", "last run: completed").waitFor();
    await window.expectNotification(`${name}: completed. Two updates.`);

    agent.behave({ steps: [{ fail: "model_error", message: "The registry is down." }] });
    await daemon.call(routineMethods.run, { name });
    await window.view("Routines").getByText(`Failed · ${name}`).waitFor();
    await window.row(RUNS, `Failed: ${name}, routine · `).click();
    await card(window, "Failed").waitFor();
    await window.screenshots("needs-routine");
    await window.rowAction(RUNS, "Needs you", "Dismiss");
    await badge().waitFor({ state: "detached" });

    await bridge.stop();
    await statusItem(window, "Agent Bridge: stopped").waitFor();
    // Asking for something starts the daemon, and resumes nothing.
    await window.command("Agent Bridge: Run Demo");
    await window.view("Routines").getByText(`Held · ${name}`).waitFor();
    await expectNeeds(1);
    // The rows move while the demo runs, and a click would then land on another.
    await card(window, "Both agents approved version 2").waitFor();
    await window.row(RUNS, /^final\.md, both approved/).waitFor();
    await window.row(RUNS, "Held: 1 routine").click();
    await window.row(RUNS, "Needs you").waitFor({ state: "detached" });
    await window.row("Routines", `${name}, next`).waitFor();
  });
}
