import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { readyDaemon } from "../../../daemon/host/state-folder";
import { openStore } from "../../../daemon/store/open-store";
import { eventually } from "../../support/daemon";
import { HELD_REPORT, ScriptedAgent } from "../../support/scripted-worker";
import type { EditorWindow } from "../rig";
import { ComposerPage } from "../rig/composer";
import { card, pageButton, pageIn, statusItem } from "../rig/pages";
import { beginChapter, bridge, editor, RUNS, window } from "../rig/story";

const HOSTILE = `<<<img src=x onerror="document.title='hit'"><script>document.title='hit'</script>[go](command:agentBridge.stopDaemon)>>`;
const GUIDANCE = "Say <b>when</b> it is blue.";

export function timeline(): void {
  let agents: ScriptedAgent[];
  let second: EditorWindow;
  let id: string;

  const page = () => pageIn(window);
  const box = () => page().getByRole("textbox", { name: "Guide both agents" });
  const bothAreThinking = () =>
    Promise.all(
      ["ant", "bee"].map((name) =>
        card(window, `${name}: Working`).getByText("Thinking aloud about <<<img src=x").waitFor(),
      ),
    );

  beforeAll(async () => {
    agents = ["ant", "bee"].map((name) => new ScriptedAgent(join(bridge.home, name), HELD_REPORT));
    await beginChapter([], { agents: { ant: agents[0].section(), bee: agents[1].section() } });
  });

  it("opens from a run's row, and streams both agents side by side, as text", async () => {
    ({ id } = await bridge.json(["new", "--goal", `Sky? ${HOSTILE}`]));
    await window.rowAction(RUNS, /^Scripted: Sky/, "Open Timeline");
    await bothAreThinking();
    await statusItem(window, "Agent Bridge: 2 agents working").waitFor();
    await window.row(RUNS, /^Analysis: ant and bee are working/).waitFor();
    await page().getByText("scripted, not a model").waitFor();

    const left = (await card(window, "ant: Working").boundingBox())!;
    const right = (await card(window, "bee: Working").boundingBox())!;
    expect(right.y).toBe(left.y);
    expect(right.x).toBeGreaterThan(left.x + left.width);
    expect(await page().getByRole("heading", { level: 1 }).innerText()).toBe(`Sky? ${HOSTILE}`);
    expect(await page().locator("body :is(img, a, header script, main script)").count()).toBe(0);
    expect(await page().locator("title").textContent()).toBe("Agent Bridge");
    await window.screenshots("timeline-live");
  });

  it("has a policy that would stop markup even if the page tried", async () => {
    const insert = page()
      .locator("body")
      .evaluate((body) => void (body.innerHTML += "<b></b>"));
    await expect(insert).rejects.toThrow("TrustedHTML");
  });

  it("comes back after it was closed in mid-turn, with the stream and the unsent text", async () => {
    await box().fill(GUIDANCE);
    await window.command("View: Close All Editors");
    await window.rowAction(RUNS, /^Scripted: Sky/, "Open Timeline");
    await bothAreThinking();
    expect(await box().inputValue()).toBe(GUIDANCE);

    await box().press("Enter");
    await card(window, "you: Guidance M1").getByText(GUIDANCE).waitFor();
    await eventually(async () => expect(await box().inputValue()).toBe(""));
  });

  it("goes on after the daemon is killed, with one new daemon for two windows", async () => {
    second = await editor.openWindow(join(bridge.home, "shop", "other"));
    await statusItem(second, "Agent Bridge: 2 agents working").waitFor();
    await bridge.kill();
    await card(window, "ant: Its turn was interrupted").waitFor();
    await bothAreThinking();
    await statusItem(second, "Agent Bridge: 2 agents working").waitFor();
    const { entries } = await bridge.json(["logs", "--lines", "1000"]);
    expect(entries.filter(({ msg }: any) => msg === "Daemon ready")).toHaveLength(2);
  });

  it("restarts the daemon from the other window once the running turns have ended", async () => {
    const { pid } = readyDaemon(bridge.paths)!;
    await second.command("Agent Bridge: Restart Daemon");
    await statusItem(window, "Agent Bridge: restarting").hover();
    await window.page.locator(".monaco-hover", { hasText: "New turns wait" }).waitFor();
    await window.screenshots("status-restarting");
    expect(bridge.daemonPid()).toBe(pid);

    for (const agent of agents) agent.release("analysis");
    await card(window, "Both agents approved version 2").waitFor();
    expect(bridge.daemonPid()).not.toBe(pid);
    // Only the two that the kill cut off.
    expect(await card(window, "Its turn was interrupted").count()).toBe(2);
    for (const agent of agents) expect(JSON.stringify(agent.journal("turn"))).toContain(GUIDANCE);
    expect(await box().count()).toBe(0);
  });

  it("opens a version's changes with the keyboard", async () => {
    await card(window, "Wrote v1").getByRole("button").focus();
    await window.page.keyboard.press("Tab");
    await window.page.keyboard.press("Enter");
    await window.activeTab("v1 ↔ v2").waitFor();
    await window.command("View: Close All Editors");
  });

  it("stays stopped in both windows, and shows a whole run whose events are gone", async () => {
    await second.command("Agent Bridge: Stop Daemon");
    for (const each of [window, second]) await statusItem(each, "Agent Bridge: stopped").waitFor();
    await eventually(() => expect(bridge.daemonPid()).toBeUndefined());
    await second.page.close();
    const store = await openStore(bridge.paths.database);
    await store.write(() => store.run("DELETE FROM events"));
    await store.close();

    await window.command("Agent Bridge: Start Daemon");
    await window.row(RUNS, /^Scripted: Sky/).waitFor();
    await window.command("Agent Bridge: Open Timeline");
    await window.pick("Open Timeline", new RegExp(id));
    await card(window, "bee: Asked to revise v1").waitFor();
    expect(await page().getByRole("heading", { level: 2 }).allTextContents()).toEqual([
      "Result",
      "Start",
      "Scope",
      "Analysis",
      "Exchange",
      "Draft",
      "Review",
      "Revise",
      "Review",
    ]);
  });

  it("follows that run up, from its timeline", async () => {
    await pageButton(window, "Follow Up…").click();
    const composer = new ComposerPage(window);
    await composer.opened("Follow Up");
    await composer.send("And at dusk?");
    await page().getByRole("heading", { level: 1, name: "And at dusk?" }).waitFor();
    await card(window, /^Both agents approved/).waitFor();
    expect(await page().getByRole("heading", { level: 2 }).allTextContents()).not.toContain(
      "Scope",
    );
  });

  it("shows the coding demo, with the daemon's own test run, and leads on to its changes", async () => {
    await window.command("Agent Bridge: Run Coding Demo");
    await window.activeTab("Scripted demo").waitFor();
    await card(window, /^Both agents approved version \d and commit/).waitFor();
    await card(window, "Tests on the merged change").last().getByText("passed").waitFor();
    await card(window, "Both agents approved").getByText("Tests", { exact: true }).waitFor();
    await card(window, /^The change, in \d/)
      .getByRole("link")
      .first()
      .waitFor();
    await window.screenshots("timeline-coding");
    await card(window, "The change").getByRole("link").last().press("Enter");
    await window.activeTab("base ↔ integration)").waitFor();
    await window.page.locator(".tab", { hasText: "Scripted demo" }).click();
    await pageButton(window, "Open Changes").first().click();
    await window.activeTab("base ↔ integration ·").waitFor();
  });
}
