import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { eventually } from "../../support/daemon";
import { ScriptedAgent } from "../../support/scripted-worker";
import { onePixelPng } from "../../workers/support/fixtures";
import { ComposerPage } from "../rig/composer";
import { card, pageButton, pageIn } from "../rig/pages";
import { beginChapter, bridge, window } from "../rig/story";

const CODE = "export const total = (items) => items.reduce((a, b) => a + b);\n";

export function ask(): void {
  let agent: ScriptedAgent;
  let project: string;

  const page = () => pageIn(window);
  const click = (name: string) => pageButton(window, name).click();

  async function type(boxName: string, text: string): Promise<void> {
    const box = page().getByRole("textbox", { name: boxName });
    await eventually(async () => expect(await box.inputValue()).toBe(""));
    await box.fill(text);
    await box.press("Enter");
  }

  beforeAll(async () => {
    agent = new ScriptedAgent(join(bridge.home, "asked"));
    project = join(bridge.home, "shop");
    writeFileSync(join(project, "cart.js"), CODE);
    writeFileSync(join(project, "shot.png"), onePixelPng);
    await beginChapter(["Agents"], { agents: { ant: agent.section() } });
  });

  it("keeps a question and its selection through a reload, sends them with an image, streams, and asks for permission", async () => {
    agent.behave({
      steps: [
        { say: "It throws on an empty cart, since reduce has no start value. " },
        { permission: { title: "Run the tests", detail: "npm test\u001b]0;; rm -r data\u0007" } },
        { question: "What should an empty cart cost?", options: ["0", "null"] },
      ],
    });
    await window.openFile("cart.js");
    await window.page.locator(".view-line", { hasText: "total" }).click();
    await window.page.keyboard.press("Control+A");
    await window.command("Agent Bridge: Ask Agent");
    const composer = new ComposerPage(window);
    await composer.opened("Ask Agent");
    await composer.task.fill("What can go wrong here?");
    await composer.chip("cart.js, line 1").waitFor();
    await window.screenshots("ask-new");

    await window.reload();
    await composer.chip("cart.js, line 1").waitFor();
    expect(await composer.task.inputValue()).toBe("What can go wrong here?");
    await window.command("View: Show Explorer");
    await window.page.getByRole("treeitem", { name: "shot.png" }).click({ button: "right" });
    await eventually(async () => {
      const entry = window.page.getByRole("menuitem", { name: "Ask Agent about File" });
      // A menu ignores a click that comes just after it has opened.
      if (await entry.isVisible()) await entry.click();
      expect(await composer.chip("shot.png").count()).toBe(1);
    });
    await window.command("View: Show Agent Bridge");
    await composer.button("Allow This Folder").click();
    await composer.button("Allow This Folder").waitFor({ state: "detached" });
    await composer.send();

    await card(window, "ant: Working").getByText("It throws on an empty cart").waitFor();
    await card(window, "Asks for permission").getByText("rm -r data").waitFor();
    const [{ prompt, request }] = agent.journal("turn");
    expect(prompt).toContain(`From cart.js, line 1:\n\`\`\`javascript\n${CODE}\`\`\``);
    expect(request.session.cwd).toBe(project);
    expect(JSON.stringify(request)).toMatch(/shot\.png.*image\/png/);
    await window.screenshots("ask-permission");

    await click("Allow Once");
    await card(window, "Asks you").getByRole("button", { name: "null" }).waitFor();
    await type("Answer ant", " nothing");
    await card(window, /^ant$/).getByText("start value. allowednothing").waitFor();
  });

  it("follows up with a dropped file in the same session, stops, and retries", async () => {
    agent.behave({ steps: [{ say: "Looking. " }, { hold: "go" }, { say: "Done." }] });
    await page()
      .locator("body")
      .evaluate((body) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["Empty cart: TypeError"], "crash.log"));
        body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
      });
    await pageButton(window, "Do not send crash.log").waitFor();
    await window.screenshots("ask-reply");
    await type("Ask a follow-up", "Fix it");
    await pageButton(window, "Do not send crash.log").waitFor({ state: "detached" });
    await card(window, "ant: Working").getByText("Looking.").waitFor();
    await click("Stop");
    await card(window, "ant: Stopped").waitFor();
    agent.release("go");
    await click("Retry");
    await card(window, /^ant$/).getByText("Looking. Done.").waitFor();
    const turns = agent.journal("turn");
    expect(turns.map(({ sessionId }) => sessionId)).toEqual(Array(3).fill(turns[0].sessionId));
    expect(JSON.stringify(turns[1].request)).toContain("crash.log");
    expect(turns[1].prompt).not.toContain("cart.js");
    await window.screenshots("ask-follow-up");
  });

  it("tells of a request whose page is closed, and opens that page again", async () => {
    agent.behave({ steps: [{ hold: "closed" }, { permission: { title: "Delete the cart" } }] });
    await type("Ask a follow-up", "Tidy up");
    await agent.holding("closed");
    await window.command("View: Close All Editors");
    await window.page.locator(".tab").first().waitFor({ state: "detached" });
    agent.release("closed");
    await window.row("Agents", "What can go wrong here?, waiting for you").waitFor();
    await window.notificationButton("waiting for you: Delete the cart", "Answer…");
    await click("Refuse");
    await card(window, /^ant$/).getByText("denied").waitFor();
  });
}
