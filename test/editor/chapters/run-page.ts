import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { eventually } from "../../support/daemon";
import { TestRepository, writeFiles } from "../../support/git-repository";
import { HELD_REPORT, ScriptedAgent } from "../../support/scripted-worker";
import { ComposerPage } from "../rig/composer";
import { card, pageButton, pageIn } from "../rig/pages";
import { beginChapter, bridge, window } from "../rig/story";

const GOAL = `What colour is the sky?

${"Say how it changes through the day, and what the notes make of it. ".repeat(35)}

    SELECT * FROM skies WHERE *blue*;`;

export function runPage(): void {
  let agents: ScriptedAgent[];

  const page = () => pageIn(window);
  const box = () => page().getByRole("textbox");
  const topOf = async (name: string) => Math.round((await card(window, name).boundingBox())!.y);

  beforeAll(async () => {
    agents = ["cat", "dog"].map((name) => new ScriptedAgent(join(bridge.home, name), HELD_REPORT));
    writeFiles(bridge.home, { "notes.txt": "Seen from Earth." });
    await beginChapter([], { agents: { cat: agents[0].section(), dog: agents[1].section() } });
  });

  it("takes what is typed while Q1 waits as its answer, and keeps the whole record", async () => {
    const question = {
      tool: "ask_user",
      args: { question: "Is notes.txt:1 about **Earth** or Mars?" },
    };
    agents[0].behave({ steps: [{ say: "I cannot begin yet. " }, question] });
    const source = join(bridge.home, "notes.txt");
    const { id } = await bridge.json(["new", "--goal", GOAL, "--source", source]);
    await window.command("Agent Bridge: Open Timeline");
    await window.pick("Open Timeline", new RegExp(id));
    await card(window, "cat: Said").getByText("I cannot begin yet.").waitFor();
    await page().getByRole("listitem", { name: "Scope: halted" }).waitFor();
    await window.screenshots("timeline-waiting");

    agents[0].behave(HELD_REPORT);
    await page().getByRole("textbox", { name: "Answer Q1" }).fill("Earth, please.");
    await box().press("Enter");
    await card(window, "cat: Question Q1").getByText("Earth, please.").waitFor();
    await page().getByRole("listitem", { name: "Analysis: current" }).waitFor();

    await card(window, "Question Q1").getByRole("link", { name: "notes.txt:1" }).press("Enter");
    await window.expectText("Seen from Earth.");
    await window.page.locator(".editor-instance .view-line").click();
    await window.page.keyboard.press("x");
    await window.page.locator(".monaco-editor-overlaymessage", { hasText: "read-only" }).waitFor();
    await window.command("View: Close Editor");

    const goal = card(window, "you: Goal");
    await goal.getByRole("link", { name: "notes.txt" }).waitFor();
    await goal.getByRole("button", { name: "Show All" }).press("Enter");
    await goal.getByText("SELECT * FROM").waitFor();
    expect(await goal.locator(".text").innerText()).toBe(GOAL);
  });

  it("claims no work once the daemon is stopped, and keeps a text that it could not send", async () => {
    await card(window, "dog: Working").getByText("Thinking aloud").waitFor();
    await box().fill("Mention the dusk");
    await bridge.stop();
    await page().getByText("daemon stopped", { exact: true }).waitFor();
    expect(await page().locator("header").innerText()).not.toMatch(/running|working/);
    await box().press("Enter");
    await page().getByRole("alert").getByText("The daemon is not running").waitFor();
    await window.screenshots("timeline-stopped");
    await pageButton(window, "Start Daemon").press("Enter");
    await page().getByRole("listitem", { name: "Analysis: current" }).waitFor();
  });

  it("keeps that text when the run ends, and opens on the result", async () => {
    await card(window, "dog: Working").getByText("Thinking aloud").waitFor();
    await page()
      .getByRole("main")
      .evaluate((feed) => feed.scrollTo(0, feed.scrollHeight));
    for (const agent of agents) agent.release("analysis");
    await card(window, "The answer")
      .getByRole("heading", { name: "Answer", exact: true })
      .waitFor();
    await page().getByText("This text was not sent").waitFor();
    expect(await box().inputValue()).toBe("Mention the dusk");
    expect(await page().getByText("The daemon is not running").count()).toBe(0);
    expect(
      await page()
        .getByRole("main")
        .evaluate((feed) => feed.scrollTop),
    ).toBe(0);
    const outcome = card(window, "Both agents approved");
    expect(await outcome.locator("dt").allInnerTexts()).toEqual([
      "Second agent",
      "Caveats",
      "Cost",
    ]);
    expect(await page().locator("button.primary").allInnerTexts()).toEqual(["Open Result"]);
    await window.screenshots("timeline-result");
  });

  it("is as it was after other tabs and a reload, and so are its result and a diff", async () => {
    const changes = card(window, "Wrote v2").getByRole("button");
    await changes.scrollIntoViewIfNeeded();
    await pageButton(window, "Open Result").click();
    await window.activeTab("final.md").waitFor();
    const tab = (name: string) => window.page.locator(".tab", { hasText: name });
    await tab("What colour").first().click();
    const top = await topOf("Wrote v2");
    expect(top).toBeLessThan(window.page.viewportSize()!.height);
    await changes.click();
    await window.activeTab("v1 ↔ v2").waitFor();

    await window.reload();
    await window.page.locator(".monaco-diff-editor .line-insert").first().waitFor();
    await tab("final.md").click();
    await window.expectText("## Answer");
    await tab("What colour").filter({ hasNotText: "v2" }).click();
    expect(await topOf("Wrote v2")).toBe(top);
    await card(window, "you: Goal").getByRole("button", { name: "Show Less" }).waitFor();
    expect(await box().inputValue()).toBe("Mention the dusk");

    await pageButton(window, "Use for a Follow-Up…").click();
    const composer = new ComposerPage(window);
    await composer.opened("Follow Up");
    await eventually(async () => expect(await composer.task.inputValue()).toBe("Mention the dusk"));
  });

  it("shows the set-up step, and a test run's output while it runs", async () => {
    const repository = new TestRepository({ "a.txt": "a" }, [], bridge.home).root;
    const tests = "echo first of $((6 * 7)) tests; sleep 600";
    const options = [
      "--mode",
      "collaborative_coding",
      "--repository",
      repository,
      "--test-command",
      tests,
    ];
    const { id } = await bridge.json(["new", "--goal", "Change a", ...options]);
    await window.command("Agent Bridge: Open Timeline");
    await window.pick("Open Timeline", new RegExp(id));
    await window.activeTab("Change a").waitFor();
    await card(window, "Tests on the base commit").getByText("first of 42 tests").waitFor();
    await page().getByRole("listitem", { name: "Set-up: current" }).waitFor();
    await window.screenshots("timeline-set-up");
    await bridge.json(["cancel", id]);
  });
}
