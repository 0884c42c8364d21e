import { join } from "node:path";
import { beforeAll, it } from "vitest";
import { ScriptedAgent } from "../../support/scripted-worker";
import { card, pageIn } from "../rig/pages";
import { beginChapter, bridge, window } from "../rig/story";

export function routines(): void {
  beforeAll(() => {
    const steps = [{ say: "Nothing is new." }];
    const agent = new ScriptedAgent(join(bridge.home, "reporter"), { steps });
    return beginChapter(["Agents", "Routines"], { agents: { reporter: agent.section() } });
  });

  it("makes a routine, runs it now, opens its answer and pauses it", async () => {
    await window.command("Agent Bridge: New Routine");
    await window.answer("New Routine: Task", "What is new?");
    await window.pick("New Routine: Agent", "reporter");
    await window.pick("New Routine: Files", "This folder");
    await window.prompt("New Routine: Schedule").waitFor();
    await window.input.fill("every 12h");
    await window.page.locator(".quick-input-message", { hasText: "Next:" }).waitFor();
    await window.input.press("Enter");
    await window.answer("New Routine: Name", "news");
    await window.dialogButton("Allow This Folder").click();

    await window.unfold("Routines", /^news, next/);
    await window.rowAction("Routines", /^news/, "Run Now");
    await window.row("Routines", /completed · run by hand/).click();
    await card(window, "reporter").getByText("Nothing is new.").waitFor();
    await pageIn(window)
      .getByText(`works in ${join(bridge.home, "shop")}`)
      .waitFor();
    await window.row("Agents", /^What is new\?/).waitFor();
    await window.screenshots("routines");
    await window.rowAction("Routines", /^news/, "Pause Routine");
    await window.row("Routines", "news, paused").waitFor();
  });
}
