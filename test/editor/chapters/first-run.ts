import { readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { beforeAll, expect, inject, it } from "vitest";
import { card, pageButton, pageIn } from "../rig/pages";
import { bridge, RUNS, window } from "../rig/story";

export function firstRun(): void {
  beforeAll(() => window.showViews(["Agents", "Routines", "Mattermost"]));

  it("starts its own daemon, from a VSIX that holds only what it needs", async () => {
    await window.view(RUNS).getByText("No collaborations yet").waitFor();
    const { installation } = await bridge.json(["status"]);
    expect(installation).toContain(inject("extensionsDir"));
    const needed =
      /^(dist\/.+\.(js|wasm|css|json)|(docs|examples|media)\/.+|package\.json|\.vsixmanifest|[A-Za-z]+\.(md|txt))$/;
    for (const entry of readdirSync(installation, { recursive: true, withFileTypes: true })) {
      const path = relative(installation, join(entry.parentPath, entry.name));
      if (entry.isFile()) expect(path).toMatch(needed);
    }
  });

  it("offers a first step in each empty view", async () => {
    await window.row("Agents", "claude, not used yet").waitFor();
    await window.view("Routines").getByRole("button", { name: "New Routine" }).last().waitFor();
    await window.view("Mattermost").getByText("Mattermost is not set up").waitFor();
    await window.screenshots("empty");
    await window.showViews(["Agents"]);
  });

  it("shows the demo in its timeline, labelled as scripted, and leads on to its result", async () => {
    await window.view(RUNS).getByText("run the demo", { exact: true }).click();
    await card(window, "Both agents approved version 2").waitFor();
    await pageIn(window).getByText("scripted, not a model").waitFor();
    await window.row(RUNS, /^Scripted demo.*, completed/).waitFor();
    await window.expectNotification("Both agents approved");
    await window.unfold(RUNS, /^Findings, 1 settled/);
    await window.row(RUNS, /^F1/).waitFor();
    await card(window, "Both agents approved version 2").hover();
    await window.screenshots("demo");

    await pageButton(window, "Open Result").first().click();
    await window.activeTab("final.md").waitFor();
    await window.expectText("## Recommendation");
  });

  it("leads back to the timeline from the notification and from the sidebar", async () => {
    await window.notificationButton("Both agents approved", "Open Timeline");
    await window.activeTab("Scripted demo").waitFor();
    await window.row(RUNS, /^final\.md, both approved/).click();
    await window.activeTab("final.md").waitFor();
    await window.row(RUNS, /^Timeline/).click();
    await card(window, "Both agents approved version 2").waitFor();
  });
}
