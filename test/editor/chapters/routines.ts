import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { ScriptedAgent } from "../../support/scripted-worker";
import { ComposerPage } from "../rig/composer";
import { card, pageIn } from "../rig/pages";
import { beginChapter, bridge, window } from "../rig/story";

export function routines(): void {
  let composer: ComposerPage;

  beforeAll(() => {
    composer = new ComposerPage(window);
    const steps = [{ say: "Nothing is new." }];
    const agent = new ScriptedAgent(join(bridge.home, "reporter"), { steps });
    return beginChapter(["Agents", "Routines"], { agents: { reporter: agent.section() } });
  });

  it("makes a routine, runs it now, opens its answer and pauses it", async () => {
    await composer.open("New Routine");
    await composer.button("Allow This Folder").click();
    await composer.button("Allow This Folder").waitFor({ state: "detached" });
    await composer.set({ Schedule: "every 12 hours", Name: "news" });
    await composer.page.getByText(/12.*Next:/).waitFor();
    await composer.send("What is new?");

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

  it("says at once that a name is taken, and edits the routine that has it", async () => {
    await composer.open("New Routine");
    await composer.set({ Name: "news" });
    await composer.page.getByText("There is already a routine named news.").waitFor();
    await composer.button("Name It news-2").waitFor();
    await window.screenshots("composer-routine");

    await window.rowAction("Routines", /^news/, "Edit Routine");
    await composer.opened("Edit Routine");
    expect(await composer.task.inputValue()).toBe("What is new?");
    await composer.set({ Schedule: "weekdays at 9am" });
    await composer.page.getByText(/Friday.*Next:/).waitFor();
    await composer.button("Discard Changes").waitFor();
    await composer.send("What is new?\n\nBe brief.");
    expect((await bridge.json(["routine", "list"])).routines).toMatchObject([
      {
        status: "paused",
        schedule: { pattern: "0 9 * * 1-5" },
        task: { prompt: "What is new?\n\nBe brief.", cwd: join(bridge.home, "shop") },
      },
    ]);
  });
}
