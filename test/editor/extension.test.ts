// One window, one daemon and one story: each test goes on from where the last one ended.
import { existsSync, readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { describe, expect, it } from "vitest";
import { collaborationMethods } from "../../daemon/protocol/collaboration-api";
import { eventually, type TestBridge } from "../support/daemon";
import { lacks } from "../support/needs";
import { FIRST_CLAIM, playReport, REVISED_CLAIM } from "../support/report-script";
import { turns } from "../support/scripted-model";
import type { Editor, EditorWindow } from "./rig";
import { shareWindow } from "./rig/story";

const RUNS = "Collaborations";
const AGENTS = "Agents";
const GOAL = "What colour is the sky? $(check)";

describe.skipIf(lacks("code-server", "chromium", "codex", "claude"))("the installed VSIX", () => {
  let bridge: TestBridge;
  let editor: Editor;
  let window: EditorWindow;
  let letAnalysisEnd: () => void;
  const analysisMayEnd = new Promise<void>((resolve) => (letAnalysisEnd = resolve));
  const folder = () => join(bridge.home, "editor", "project");

  shareWindow(
    turns(async (turn) => {
      if (/^Phase: analysis/m.test(turn.prompt)) await analysisMayEnd;
      return playReport(turn);
    }),
    (story) => ({ bridge, editor, window } = story),
  );

  it("holds only what it needs, starts its own daemon, and offers a first step", async () => {
    await window.view(RUNS).getByText("No collaborations yet").waitFor();
    await window.row(AGENTS, "claude, not used yet").waitFor();
    await window.screenshot("1-welcome");

    const { installation } = await bridge.json(["status"]);
    expect(installation).toContain(editor.extensionsDir);
    const needed =
      /^(dist\/.+\.(js|wasm|css|json)|media\/.+|package\.json|\.vsixmanifest|[A-Za-z]+\.(md|txt))$/;
    for (const entry of readdirSync(installation, { recursive: true, withFileTypes: true })) {
      const path = relative(installation, join(entry.parentPath, entry.name));
      if (entry.isFile()) expect(path).toMatch(needed);
    }
  });

  it("runs the demo, labelled as scripted, and opens its result", async () => {
    await window.command("Agent Bridge: Run Demo");
    await window.row(RUNS, /^Scripted demo.*, completed/).waitFor();
    await window.row(RUNS, /^final\.md, both approved/).click();
    await window.activeTab("final.md").waitFor();
    await eventually(async () => expect(await window.editorText()).toContain("## Recommendation"));
    await window.screenshot("2-demo");
  });

  it("starts a typed goal on Codex and Claude Code, and shows who is working", async () => {
    await window.startCollaboration("Report", GOAL);

    await window.row(RUNS, /^analysis: codex and claude are working/).waitFor();
    await window.row(AGENTS, "codex, generation 1 · ready · 1 turn in flight").waitFor();
    const shown = await window.row(RUNS, /^What colour/).innerText();
    expect(shown.replaceAll("\u2060", "")).toContain(GOAL);
  });

  it("reloads a worker to generation 2 while generation 1 finishes its turn", async () => {
    await window.command("Agent Bridge: Reload Worker");
    await window.pick("Reload Worker", "codex");
    await window.row(AGENTS, /^codex, generation 2 · ready/).waitFor();
    const draining = window.row(AGENTS, "generation 1, draining, 1 turn in flight");
    await draining.waitFor();
    await window.screenshot("4-reload");

    letAnalysisEnd();
    await draining.waitFor({ state: "detached" });
  });

  it("takes that run to a verified final.md, and opens a version as a diff", async () => {
    await window.row(RUNS, /^What colour.*, completed/).waitFor();
    const [run] = (await bridge.json(["collaborations"])).collaborations;
    expect(existsSync(join(run.dir, "final.md"))).toBe(true);
    expect(await bridge.json(["verify", run.dir])).toMatchObject({ ok: true });

    await window.row(RUNS, /^v2, codex/).click();
    await window.activeTab("v1 ↔ v2").waitFor();
    await eventually(async () => {
      expect(await window.editorText("original")).toContain(FIRST_CLAIM);
      expect(await window.editorText("modified")).toContain(REVISED_CLAIM);
    });
    await window.page.locator(".monaco-diff-editor .line-insert").first().waitFor();
    await window.screenshot("5-diff");
  });

  it("opens a result and reloads every worker from the palette", async () => {
    await window.command("Agent Bridge: Open Result");
    await window.pick("Open Result", /^What colour/);
    await window.activeTab("final.md").waitFor();
    await eventually(async () => expect(await window.editorText()).toContain(REVISED_CLAIM));

    await window.command("Agent Bridge: Reload All Workers");
    await window.row(AGENTS, /^codex, generation 3/).waitFor();
    await window.row(AGENTS, /^claude, generation 2/).waitFor();
  });

  it("shows why a run degraded, and never calls its best effort approved", async () => {
    await bridge.json(["new", "--goal", "Out of turns", "--max-turns", "1"], { cwd: folder() });
    await window.row(RUNS, "Out of turns, degraded").waitFor();
    const { cause } = (await bridge.json(["collaborations"])).collaborations[0];
    await window.row(RUNS, cause.message.slice(0, 20)).waitFor();
    await window.row(RUNS, "best-effort.md, not approved").click();
    await window.activeTab("best-effort (not approved).md").waitFor();
    await window.screenshot("6-degraded");
  });

  it("restarts a killed daemon, and pages its list", async () => {
    const daemon = await bridge.connect();
    for (let count = 0; count < 48; count++) {
      const { id } = await daemon.call(collaborationMethods.demo, { workspace: folder() });
      await daemon.call(collaborationMethods.cancel, { id });
    }
    await bridge.kill();
    await window.row(AGENTS, "codex, not used yet").waitFor();

    const older = window.row(RUNS, "Show older collaborations");
    await window.scrollTo(RUNS, older);
    await older.click();
    await window.scrollTo(RUNS, window.row(RUNS, /^Scripted demo.*, completed/));
    expect(await older.count()).toBe(0);
  });

  it("leaves a stopped daemon stopped, in a reloaded window too", async () => {
    await window.command("Agent Bridge: Stop Daemon");
    const stopped = window.view(RUNS).getByText("The daemon was stopped");
    await stopped.waitFor();
    await window.page.reload();
    await stopped.waitFor();
    await window.command("Agent Bridge: Reload All Workers");
    await window.notification("The daemon is not running").waitFor();
    await window.screenshot("7-stopped");
    expect(bridge.daemonPid()).toBeUndefined();
  });

  it("says why a start failed, as text, and attaches when the command line starts it", async () => {
    bridge.writeConfig({ "[click](command:agentBridge.runDemo)": true });
    await window.view(RUNS).getByRole("button", { name: "Start Daemon" }).click();
    await window.view(RUNS).getByText("could not be started").waitFor();
    const error = window.notification("command:agentBridge.runDemo");
    await error.waitFor();
    expect(await error.locator(".notification-list-item-message a").count()).toBe(0);
    await window.screenshot("8-failed");

    bridge.writeConfig({});
    await bridge.json(["start"]);
    await window
      .row(RUNS, /cancelled/)
      .first()
      .waitFor();
  });
});
