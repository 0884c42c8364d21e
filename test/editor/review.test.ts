// One window and one report: each test goes on from where the last one ended.
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { mattermostMethods } from "../../daemon/protocol/mattermost-api";
import { readPrompt } from "../../daemon/workers/demo/reading";
import { Latch } from "../collaboration/rig";
import { eventually, type TestBridge } from "../support/daemon";
import { StandIn } from "../support/mattermost/server";
import { lacks } from "../support/needs";
import { FIRST_CLAIM, playCleanReport } from "../support/report-script";
import { type ScriptedTurn, turns } from "../support/scripted-model";
import type { EditorWindow } from "./rig";
import { shareWindow } from "./rig/story";

const RUNS = "Collaborations";
const GOAL = "What colour is the sky?";
const FINDING = "It does not say when. [Approve](command:agentBridge.runDemo)";

const secondReview = new Latch();
const prompts: string[] = [];

async function play(turn: ScriptedTurn): Promise<string> {
  const { prompt, call } = turn;
  const { phase, isInitiator, draftVersion, candidateId, ownFindings } = readPrompt(prompt);
  prompts.push(prompt);
  if (phase === undefined) return "Nothing is new.";
  if (phase === "scope" && prompts.length === 1) {
    await call("ask_user", { question: "Which planet do you mean?" });
    return "I asked.";
  }
  if (phase === "revise" && draftVersion === 1) {
    const edits = [{ old_text: "## Answer\n", new_text: "## Answer\n\nThis is about daytime.\n" }];
    await call("draft_patch", { base_version: 1, edits, reason: "Say when" });
    await call("draft_submit", {});
    return "Done.";
  }
  if (phase === "review" && !isInitiator && ownFindings.length === 0) {
    const findings = [{ text: FINDING, blocking: true, quote: "sky is blue" }];
    await call("review_submit", {
      candidate_id: candidateId,
      verdict: "revise",
      summary: "Too broad.",
      findings,
    });
    return "Done.";
  }
  if (phase === "review" && !isInitiator) await secondReview.wait();
  return playCleanReport(turn);
}

describe.skipIf(lacks("code-server", "chromium", "codex", "claude"))("the sidebar", () => {
  let bridge: TestBridge;
  let window: EditorWindow;
  const latestRun = async () => (await bridge.json(["collaborations"])).collaborations[0];

  shareWindow(
    turns(play),
    (story) => ({ bridge, window } = story),
    ({ home }) => {
      mkdirSync(join(home, "notes"));
      writeFileSync(join(home, "notes", "sky.txt"), "Seen from Earth.\nNot to be shared.\n");
      return join(home, "notes");
    },
  );

  it("offers a first step in each empty view", async () => {
    for (const view of ["Routines", "Mattermost"]) await window.fold(view);
    await window.view("Routines").getByRole("button", { name: "New Routine" }).last().waitFor();
    await window.view("Mattermost").getByText("Mattermost is not set up").waitFor();
    await window.screenshots("empty");
    for (const view of ["Agents", "Routines", "Mattermost"]) await window.fold(view);
  });

  it("starts a report with the selection as its source", async () => {
    await window.openFile("sky.txt");
    await window.page.keyboard.press("Shift+End");
    await window.startCollaboration("Report", GOAL);
    await window.row(RUNS, `${GOAL}, waiting for you`).waitFor();
    const source = join((await latestRun()).dir, "source", "sky.txt, lines 1-1");
    expect(readFileSync(source, "utf8")).toBe("Seen from Earth.");
  });

  it("tells of an agent's question, and takes the answer in place", async () => {
    await window.notification("Which planet").waitFor();
    await window.row(RUNS, /^Q1: Which planet.*waiting for you/).click();
    await window.thread("The run waits for your answer").waitFor();
    await window.typeInThread("Q1 question", "Earth, please.");
    await window.screenshots("question");
    await window.thread("Q1 question").getByRole("button", { name: "Answer" }).click();
    await window.thread("closed by you").waitFor();
    await eventually(() => expect(prompts[1]).toContain("Earth, please."));
    await window.command("Notifications: Clear All Notifications");
  });

  it("shows a finding as text, on the line that its quote has moved to", async () => {
    await secondReview.reached;
    await window.row(RUNS, /^F1: It does not say when.*blocking/).click();
    await window.activeTab("v1 ↔ v2").waitFor();
    const thread = window.thread(FINDING);
    await thread.waitFor();
    expect(await thread.locator(".comment-body a").count()).toBe(0);
    await eventually(async () => {
      const lines = window.page.locator(".editor.modified .view-line");
      const claim = (await lines.filter({ hasText: FIRST_CLAIM }).boundingBox())!;
      const gap = (await thread.boundingBox())!.y - claim.y;
      expect(gap).toBeGreaterThan(0);
      expect(gap).toBeLessThan(2 * claim.height);
    });
  });

  it("blocks the gate with the user's reply until an agent has answered", async () => {
    await window.rowAction(RUNS, GOAL, "Pause Collaboration");
    await window.row(RUNS, `${GOAL}, paused`).waitFor();
    await window.typeInThread(FINDING, "Would one word do?");
    await window
      .thread(FINDING)
      .getByRole("button", { name: /^Reply/ })
      .click();
    await window.row(RUNS, /^Gate/).click();
    await window.row(RUNS, "Every comment of yours is answered, not yet").waitFor();
    await window.screenshots("finding");
    await window.row(RUNS, /^Gate/).click();

    secondReview.open();
    await window.rowAction(RUNS, GOAL, "Continue Collaboration");
    await window.notification("both agents approved it").waitFor();
    await window.row(RUNS, /^F1.*closed by claude/).click();
    await window.thread("As you ask.").waitFor();
    expect(prompts.at(-1)).toMatch(/## Candidate[^]*Would one word do/);
  });

  it("compares two versions, and verifies the result until a byte of it changes", async () => {
    await window.rowAction(RUNS, /^v1, codex/, "Compare With…");
    await window.pick("Compare v1 With", "v2");
    await window.activeTab("v1 ↔ v2").waitFor();
    await window.row(RUNS, /^Evidence, 1 of 1/).click();
    await window.row(RUNS, "E1: It is blue., supported, says claude").waitFor();

    await window.command("Agent Bridge: Verify Result");
    await window.pick("Verify", GOAL);
    await window.notification("Verified:").waitFor();
    await window.screenshots("completed");
    appendFileSync(join((await latestRun()).dir, "final.md"), "!");
    await window.command("Agent Bridge: Verify Result");
    await window.pick("Verify", GOAL);
    await window.notification(/NOT VERIFIED.*final\.md/).waitFor();
    await window.command("Notifications: Clear All Notifications");
  });

  it("makes a routine, runs it now, opens its answer and pauses it", async () => {
    for (const view of ["Agents", "Mattermost"]) await window.fold(view);
    await window.command("Agent Bridge: New Routine");
    await window.answer("New Routine: Task", "What is new?");
    await window.pick("New Routine: Agent", "codex");
    await window.prompt("New Routine: Schedule").waitFor();
    await window.input.fill("every 12h");
    await window.page.locator(".quick-input-message", { hasText: "Next:" }).waitFor();
    await window.input.press("Enter");
    await window.answer("New Routine: Name", "news");

    await window.row("Routines", /^news, next/).click();
    await window.rowAction("Routines", /^news/, "Run Now");
    await window.row("Routines", /completed · run by hand/).click();
    await eventually(async () => expect(await window.editorText()).toContain("Nothing is new."));
    await window.row("Agents", /news/).waitFor();
    await window.rowAction("Routines", /^news/, "Pause Routine");
    await window.row("Routines", "news, paused").waitFor();
  });

  it("follows Mattermost's state", async () => {
    const server = await StandIn.start();
    onTestFinished(() => server.close());
    bridge.writeConfig({ mattermost: { url: server.url, allowed_users: ["ada"] } });
    writeFileSync(bridge.paths.envFile, "MATTERMOST_TOKEN=wrong\n", { mode: 0o600 });
    await (await bridge.connect()).call(mattermostMethods.reconnect, {});
    await window.row("Mattermost", /refused since/).waitFor();
    await window.screenshots("views");

    writeFileSync(bridge.paths.envFile, `MATTERMOST_TOKEN=${server.bot.token}\n`);
    await window.rowAction("Mattermost", /refused since/, "Reconnect");
    await window.row("Mattermost", /connected as/).waitFor();
  });
});
