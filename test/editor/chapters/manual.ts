import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { deadLinks, manualPages, targetsIn } from "../../docs/markdown";
import { eventually } from "../../support/daemon";
import { pageIn } from "../rig/pages";
import { bridge, window } from "../rig/story";

export function manual(): void {
  it("is whole in the VSIX, whose README needs nothing from the source", async () => {
    const { installation } = await bridge.json(["status"]);
    const read = (name: string) => readFileSync(join(installation, name), "utf8");
    expect(deadLinks(installation, manualPages(installation))).toEqual([]);
    expect(targetsIn(read("readme.md") + read("changelog.md"))).toEqual([]);
    expect(read("readme.md")).not.toContain("npm ");

    const { commands } = JSON.parse(read("package.json")).contributes;
    const named = [...read("readme.md").matchAll(/\*\*Agent Bridge: (.+?)\*\*/g)];
    expect(named).not.toEqual([]);
    for (const [, title] of named) expect(commands.map((each) => each.title)).toContain(title);
  });

  it("opens from the palette, and its links and pictures work", async () => {
    await window.command("Agent Bridge: Open Manual");
    await pageIn(window).getByRole("link", { name: "The editor" }).click();
    const picture = pageIn(window).getByRole("img", { name: /scripted demo/ });
    await eventually(async () =>
      expect(await picture.evaluate((image: any) => image.naturalWidth)).toBeGreaterThan(0),
    );
    await window.screenshots("manual");
    await window.command("View: Close All Editors");
  });

  it("has a details page with no dead picture or link", async () => {
    await window.command("Extensions: Focus on Extensions View");
    await window.page.locator(".extension-list-item", { hasText: "Agent Bridge" }).first().click();
    await pageIn(window).getByRole("cell", { name: "Asked to revise it" }).waitFor();
    expect(await pageIn(window).locator("img, a:not([href])").count()).toBe(0);
    await window.screenshots("details");
    await window.command("View: Close All Editors");
    await window.openSidebar();
  });
}
