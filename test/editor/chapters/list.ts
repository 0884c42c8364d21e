import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { collaborationMethods } from "../../../daemon/protocol/collaboration-api";
import { ScriptedAgent } from "../../support/scripted-worker";
import { beginChapter, bridge, folder, latestRun, RUNS, window } from "../rig/story";

export function list(): void {
  beforeAll(() => {
    const talker = new ScriptedAgent(join(bridge.home, "talker"), { steps: [{ say: "Hm." }] });
    return beginChapter(["Agents"], { agents: { talker: talker.section() } });
  });

  it("shows why a run degraded, and never calls its best effort approved", async () => {
    await bridge.json(
      [
        "new",
        "--goal",
        "Out of turns $(check)",
        "--initiator",
        "talker",
        "--peer",
        "talker",
        "--max-turns",
        "1",
      ],
      { cwd: folder },
    );
    const row = window.row(RUNS, /Out of turns.*, degraded/);
    // The editor would draw that as an icon.
    expect((await row.innerText()).replaceAll("\u2060", "")).toContain("$(check)");
    await window.unfold(RUNS, /Out of turns.*, degraded/);
    const { cause } = await latestRun();
    await window.row(RUNS, new RegExp(`^${cause.message.slice(0, 20)}`)).waitFor();
    await window.row(RUNS, "best-effort.md, not approved").click();
    await window.activeTab("best-effort (not approved).md").waitFor();
    await window.screenshots("degraded");
  });

  it("restarts a killed daemon, and pages its list", async () => {
    const daemon = await bridge.connect();
    for (let count = 0; count < 50; count++) {
      const { id } = await daemon.call(collaborationMethods.demo, { workspace: folder });
      await daemon.call(collaborationMethods.cancel, { id });
    }
    await bridge.kill();
    await window.row("Agents", "talker, not used yet").waitFor();

    const older = window.row(RUNS, "Show older collaborations");
    await window.scrollTo(RUNS, older);
    await older.click();
    await window.scrollTo(RUNS, window.row(RUNS, /Out of turns.*, degraded/));
    expect(await older.count()).toBe(0);
  });

  it("leaves a stopped daemon stopped, and offers to start it", async () => {
    await window.command("Agent Bridge: Stop Daemon");
    await window.view(RUNS).getByText("The daemon was stopped").waitFor();
    await window.command("Agent Bridge: Reload All Workers");
    await window.expectNotification("The daemon is not running", (entry) =>
      entry.getByRole("button", { name: "Start Daemon" }).waitFor(),
    );
    await window.screenshots("stopped");
    expect(bridge.daemonPid()).toBeUndefined();
  });

  it("says why a start failed, as text, and attaches when the command line starts it", async () => {
    bridge.writeConfig({ "[click](command:agentBridge.runDemo)": true });
    await window.view(RUNS).getByRole("button", { name: "Start Daemon" }).click();
    await window.view(RUNS).getByText("could not be started").waitFor();
    await window.expectNotification("command:agentBridge.runDemo", async (entry) => {
      expect(await entry.locator(".notification-list-item-message a").count()).toBe(0);
      await window.screenshots("failed");
    });

    bridge.writeConfig({});
    await bridge.json(["start"]);
    await window
      .row(RUNS, /cancelled/)
      .first()
      .waitFor();
  });
}
