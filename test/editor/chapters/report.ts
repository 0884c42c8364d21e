import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { readPrompt } from "../../../daemon/workers/demo/reading";
import { Latch } from "../../collaboration/rig";
import { eventually } from "../../support/daemon";
import { FIRST_CLAIM, playCleanReport } from "../../support/report-script";
import type { ScriptedTurn } from "../../support/scripted-model";
import { ComposerPage } from "../rig/composer";
import { resetRepository, scriptModel } from "../rig/real-agents";
import { beginChapter, latestRun, RUNS, window } from "../rig/story";

const GOAL = "What colour is the sky?";
const FINDING = "It does not say when. [Approve](command:agentBridge.runDemo)";

const analysis = new Latch();
const secondReview = new Latch();
const prompts: string[] = [];

async function play(turn: ScriptedTurn): Promise<string> {
  const { prompt, call } = turn;
  const { phase, isInitiator, draftVersion, candidateId, ownFindings } = readPrompt(prompt);
  prompts.push(prompt);
  if (phase === "analysis") await analysis.wait();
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

export function report(): void {
  beforeAll(async () => {
    scriptModel(play);
    resetRepository({ "sky.txt": "Seen from Earth.\nNot to be shared.\n" });
    await beginChapter(["Agents"]);
  });

  it("starts a report with the selection as its source", async () => {
    await window.openFile("sky.txt");
    await window.page.keyboard.press("Shift+End");
    await new ComposerPage(window).start("Report", GOAL);
    await window.row(RUNS, `${GOAL}, waiting for you`).waitFor();
    const source = join((await latestRun()).dir, "source", "sky.txt, line 1");
    expect(readFileSync(source, "utf8")).toBe("Seen from Earth.");
  });

  it("tells of an agent's question, and takes the answer in place", async () => {
    await window.expectNotification("Which planet");
    await window.row(RUNS, /^Q1: Which planet.*waiting for you/).click();
    await window.thread("The run waits for your answer").waitFor();
    await window.typeInThread("Q1 question", "Earth, please.");
    await window.screenshots("question");
    await window.thread("Q1 question").getByRole("button", { name: "Answer" }).click();
    await window.thread("closed by you").waitFor();
    await eventually(() => expect(prompts[1]).toContain("Earth, please."));
    await window.clearNotifications();
  });

  it("shows who is working, and reloads a worker while it finishes its turn", async () => {
    await window.row(RUNS, /^Analysis: codex and claude are working/).waitFor();
    await window.row("Agents", "codex, generation 1 · ready · 1 turn running").waitFor();
    await window.command("Agent Bridge: Reload Worker");
    await window.pick("Reload Worker", "codex");
    await window.row("Agents", /^codex, generation 2 · ready/).waitFor();
    const draining = window.row("Agents", "generation 1, finishing 1 turn");
    await draining.waitFor();
    await window.screenshots("reload");

    analysis.open();
    await draining.waitFor({ state: "detached" });
    await window.showViews([]);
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
    await window.unfold(RUNS, /^Gate/);
    await window.row(RUNS, "Every comment of yours is answered, not yet").waitFor();
    await window.screenshots("finding");
    await window.fold(RUNS, /^Gate/);

    secondReview.open();
    await window.rowAction(RUNS, GOAL, "Continue Collaboration");
    await window.expectNotification("Both agents approved");
    await window.row(RUNS, /^F1.*closed by claude/).click();
    await window.thread("As you ask.").waitFor();
    expect(prompts.at(-1)).toMatch(/## Candidate[^]*Would one word do/);
  });

  it("compares two versions, and verifies the result until a byte of it changes", async () => {
    await window.rowAction(RUNS, /^v1, codex/, "Compare With…");
    await window.pick("Compare v1 With", "v2");
    await window.activeTab("v1 ↔ v2").waitFor();
    await window.page.locator(".monaco-diff-editor .line-insert").first().waitFor();
    await window.expectText("This is about daytime.", "modified");
    await window.unfold(RUNS, /^Evidence, 1 of 1/);
    await window.row(RUNS, "E1: It is blue., supported, says claude").waitFor();

    await window.command("Agent Bridge: Verify Result");
    await window.pick("Verify", GOAL);
    await window.expectNotification("Verified:");
    await window.screenshots("completed");
    appendFileSync(join((await latestRun()).dir, "final.md"), "!");
    await window.command("Agent Bridge: Verify Result");
    await window.pick("Verify", GOAL);
    await window.expectNotification(/NOT VERIFIED.*final\.md/);
    await window.clearNotifications();
  });

  it("opens the result and reloads every worker from the palette", async () => {
    await window.command("Agent Bridge: Open Result");
    await window.pick("Open Result", GOAL);
    await window.activeTab("final.md").waitFor();
    await window.expectText("This is about daytime.");

    await window.showViews(["Agents"]);
    await window.command("Agent Bridge: Reload All Workers");
    await window.row("Agents", /^codex, generation 3/).waitFor();
    await window.row("Agents", /^claude, generation 2/).waitFor();
  });
}
