// One window and one coding run: each test goes on from where the last one ended. The last stands alone.
import { existsSync, writeFileSync } from "node:fs";
import { describe, expect, it, onTestFinished } from "vitest";
import { mattermostMethods } from "../../daemon/protocol/mattermost-api";
import { readPrompt } from "../../daemon/workers/demo/reading";
import { CORRECT_ADD } from "../collaboration/everyday/review-run";
import { Latch } from "../collaboration/rig";
import { fixBug, NODE_PROJECT, nodeTest, playCoding, runCommand } from "../support/coding-script";
import { eventually, type TestBridge } from "../support/daemon";
import { readText, TestRepository, writeFiles } from "../support/git-repository";
import { noticeOf, notifySetup } from "../support/mattermost/notices";
import { StandIn } from "../support/mattermost/server";
import { lacks } from "../support/needs";
import { PLANTED_BUG, playReview } from "../support/review-script";
import { type ScriptedTurn, turns } from "../support/scripted-model";
import type { EditorWindow } from "./rig";
import { shareWindow } from "./rig/story";

const RUNS = "Collaborations";
const FILES = {
  ...NODE_PROJECT.files,
  "one.test.mjs": nodeTest("adds one", "assert.equal(add(1, 1), 2)"),
  "old.txt": "Nobody reads this.\n",
  "data.bin": "\0one",
};

const afterFirstEdit = new Latch();
const afterSecondEdit = new Latch();
const afterCommand = new Latch();
const prompts: string[] = [];
const refusals: string[] = [];

async function play(turn: ScriptedTurn): Promise<string> {
  const { phase, isInitiator, draftVersion } = readPrompt(turn.prompt);
  prompts.push(turn.prompt);
  if (turn.prompt.includes("read-only snapshot")) {
    if (phase === "analysis")
      refusals.push(await turn.call("finding_add", { ...PLANTED_BUG, quote: "eval(input)" }));
    return playReview(turn);
  }
  if (phase === "revise" && draftVersion === 0) {
    const content = "# Fix add\n\n## Summary\n\nIt adds.\n";
    await turn.call("draft_write", { base_version: 0, content, reason: "Fix" });
  }
  if (phase === "draft" && isInitiator && draftVersion === 0) {
    await turn.call("file_edit", { path: "add.mjs", old_text: ";\n", new_text: "; // wrong\n" });
    await afterFirstEdit.wait();
    await turn.call("file_edit", { path: "add.mjs", old_text: " // wrong", new_text: "" });
    await fixBug(turn.call);
    await afterSecondEdit.wait();
    await runCommand(
      turn.call,
      "rm old.txt; mv NOTES.md HISTORY.md; printf '\\0other' > data.bin; echo hello > new.txt",
    );
    await afterCommand.wait();
  }
  return playCoding(turn);
}

describe.skipIf(lacks("code-server", "chromium", "codex", "claude", "bwrap"))(
  "a coding run",
  () => {
    let bridge: TestBridge;
    let window: EditorWindow;
    let repo: TestRepository;

    const entries = () => window.page.locator(".multiDiffEntry:visible .header");
    const expectText = (side: "original" | "modified" | undefined, text: string) =>
      eventually(async () => expect(await window.editorText(side)).toContain(text));

    shareWindow(
      turns(play),
      (story) => {
        ({ bridge, window } = story);
        return window.fold("Agents");
      },
      ({ home }) => (repo = new TestRepository(FILES, [], home)).root,
    );

    it("starts with the proposed test command, and asks in place about a failing base", async () => {
      await window.startCollaboration("Code change", "Fix add()");
      await window.prompt("New Collaboration: Test Command").waitFor();
      expect(await window.input.inputValue()).toBe("node --test");
      await window.input.press("Enter");

      await window.row(RUNS, /^Q1: The tests fail before any change/).click();
      await expectText(undefined, "$ node --test");
      await window.thread("Q1 consent").waitFor();
      await window.screenshots("consent");
      expect(prompts).toEqual([]);
      await window.thread("Q1 consent").getByRole("button", { name: "Yes" }).click();
      await window.command("Notifications: Clear All Notifications");
    });

    it("shows a worktree's diff, and keeps it current while the agent edits", async () => {
      await window.row(RUNS, "codex, 1 file changed · working").click();
      await window.row(RUNS, "add.mjs, modified · +1 −1").click();
      await window.activeTab("add.mjs (base ↔ codex)").waitFor();
      await expectText("original", "a - b;");
      await expectText("modified", "a - b; // wrong");

      afterFirstEdit.open();
      await expectText("modified", "a + b;");
    });

    it("takes a comment on a line of that diff", async () => {
      await window.page.locator(".editor.modified .view-line", { hasText: "export" }).click();
      await window.command("Comments: Add Comment on Current Selection");
      await window.typeInThread("Start discussion", "Is this right for strings?");
      await window.page.getByRole("button", { name: "Send to Agents" }).click();
      await window.thread("C1 comment · awaiting the agents").waitFor();
    });

    it("takes added, deleted, renamed and binary files into an open multi-file diff", async () => {
      await window.rowAction(RUNS, /^codex, 1 file/, "Open All Changes");
      await window.activeTab(/base ↔ codex.*1 file/).waitFor();
      await window.typeInThread("C1 comment", "Or for arrays?");
      afterSecondEdit.open();
      await window.row(RUNS, /^codex, 5 files/).waitFor();
      // The tab is not replaced under a reply that is being written.
      await window
        .thread("Or for arrays?")
        .getByRole("button", { name: /^Reply/ })
        .click();
      await window.activeTab(/base ↔ codex.*5 files/).waitFor();

      await entries()
        .filter({ hasText: /HISTORY\.md.*R.*NOTES\.md/ })
        .waitFor();
      await entries()
        .filter({ hasText: /new\.txt.*A/ })
        .waitFor();
      await entries()
        .filter({ hasText: /old\.txt.*D/ })
        .waitFor();
      await expectText("original", "Binary file, 4 bytes");
      await expectText("modified", "Binary file, 6 bytes");
      await window.row(RUNS, "HISTORY.md, renamed from NOTES.md").waitFor();
      await window.row(RUNS, "data.bin, modified · binary").waitFor();
      await window.row(RUNS, "integration, no change").waitFor();
      await window.screenshots("coding-all-changes");
    });

    it("compares one agent's worktree with the other's", async () => {
      await window.rowAction(RUNS, /^codex, 5 files/, "Compare With…");
      await window.pick("Compare codex With", "claude");
      await window.pick("Open Which File?", "old.txt");
      await window.activeTab("old.txt (deleted, claude ↔ codex)").waitFor();
      await expectText("original", "Nobody reads this.");
      await window.row(RUNS, /^codex, 5 files/).click();
    });

    it("adopts nothing unapproved without a confirmation", async () => {
      await window.command("Agent Bridge: Adopt Change…");
      await window.pick("Adopt Which Change?", "Fix add()");
      await window.dialog("have not approved").getByRole("button", { name: "Cancel" }).click();
      expect(repo.git("branch", "--list", "agent-bridge/*")).toBe("");
    });

    it("gives the comment to the agents, and shows their answer in the integration", async () => {
      afterCommand.open();
      await window.row(RUNS, "Fix add(), completed").waitFor();
      const asked = prompts.find((prompt) => prompt.includes("Answer the user on C1"));
      expect(asked).toMatch(/for strings[^]*in "add.mjs", line 1[^]*a \+ b[^]*for arrays/);

      await window.row(RUNS, /^C1: Is this right.*answered/).click();
      await window.activeTab("add.mjs (base ↔ integration)").waitFor();
      await window.thread("As you ask.").waitFor();
      await window.screenshots("coding-comment");
    });

    it("opens the log of the daemon's test run", async () => {
      await window.row(RUNS, /^Test runs/).click();
      await window.row(RUNS, /^Commit \w+, passed/).click();
      await eventually(async () => expect(await window.editorText()).toContain("adds two"));
      await window.screenshot("coding-tests");
    });

    it("adopts the change as a branch, saying that the base has moved, and cleans up", async () => {
      repo.commit({ "later.txt": "Meanwhile.\n" });
      await window.rowAction(RUNS, /^Fix add/, "Adopt Change…");
      await window.pick("Adopt Change", "New branch");
      await window.answer("Name the New Branch", "fix-add");
      await window.notification("The base has moved").waitFor();
      expect(repo.git("show", "fix-add:add.mjs")).toContain("a + b");

      const [{ id }] = (await bridge.json(["collaborations"])).collaborations;
      const { code } = await bridge.json(["collaboration", id]);
      await window.rowAction(RUNS, /^Worktrees/, "Clean Worktrees");
      await window.row(RUNS, "Worktrees, removed").waitFor();
      expect(code.worktrees.map(({ path }) => existsSync(path))).toEqual([false, false, false]);
      await window.row(RUNS, /^two\.test\.mjs, added/).click();
      await expectText("modified", "adds two");
      await window.screenshot("coding-adopted");
    });

    it("reviews my changes, fixes the finding, tells me in chat and applies the fix", async () => {
      const chat = await StandIn.start();
      onTestFinished(() => chat.close());
      const { mattermost, envFile } = notifySetup(chat);
      bridge.writeConfig({ mattermost });
      writeFileSync(bridge.paths.envFile, envFile, { mode: 0o600 });
      await (await bridge.connect()).call(mattermostMethods.reconnect, {});
      const head = repo.commit({ "add.mjs": CORRECT_ADD, "one.test.mjs": null });
      writeFiles(repo.root, { "add.mjs": FILES["add.mjs"] });

      await window.command("Agent Bridge: Review My Changes");
      await window.pick("Review: Changes", "Uncommitted changes");
      await window.pick("Review: Agents", "codex + claude");
      await window.notification("Both agents approved that list, not the code").waitFor();
      await window.row(RUNS, "Review findings, 1 agreed").waitFor();
      expect(refusals).toEqual(Array(2).fill(expect.stringContaining("quote is not in")));
      // The rows move as the run completes, and a click may then miss.
      await eventually(async () => {
        await window.row(RUNS, /^P1: add\(\) subtracts.*high, agreed · add.mjs:1/).click();
        await window.thread("P1 problem · high, agreed").waitFor({ timeout: 10_000 });
      });

      await window.page.locator('[id="status.problems"]').click();
      const problems = window.page.locator(".markers-panel .monaco-list-row");
      const problem = problems.filter({ hasText: PLANTED_BUG.text });
      await problem.filter({ hasText: /P1 high, agreed.*Ln 1,/ }).waitFor();
      const heading = "// Written after the review.\n";
      writeFiles(repo.root, { "NOTES.md": heading, "add.mjs": heading + FILES["add.mjs"] });
      await problem.filter({ hasText: "Ln 2," }).waitFor();
      await window.screenshots("review-findings");
      writeFiles(repo.root, { "add.mjs": FILES["add.mjs"] });

      await window.rowAction(RUNS, "Review findings", "Fix Findings…");
      await window.answer("Fix Findings: Choose", "");
      await window.answer("Fix Findings: Test Command", "node --test");
      await window.row(RUNS, /^Fix the findings P1.*completed/).waitFor();
      const [{ id }] = (await bridge.json(["collaborations"])).collaborations;
      const { post } = await noticeOf(chat, id, "Both agents approved");
      expect(post.message).toContain("1 file changed, +1 −1; `node --test` passed");
      expect(readText(repo.root, "add.mjs")).toBe(FILES["add.mjs"]);

      await window.rowAction(RUNS, /^Fix the findings P1/, "Adopt Change…");
      await window.answer("Adopt Change", "");
      await window.notification("Applied the change to your working files").waitFor();
      expect(readText(repo.root, "add.mjs")).toBe(CORRECT_ADD);
      expect(readText(repo.root, "NOTES.md")).toBe(heading);
      expect(repo.git("rev-parse", "HEAD")).toBe(head);
      await problem.waitFor({ state: "detached" });

      await window.command("Agent Bridge: Filter Collaborations…");
      await window.pick("Filter Collaborations", "Text");
      await window.answer("Filter: Text", "p1 FIX");
      await window.row(RUNS, "Filtered, “p1 FIX”").waitFor();
      await window.command("Agent Bridge: Clean Up…");
      await window.pick("Clean Up: Runs", "Adopted");
      await window.answer("Clean Up: Would Remove", "");
      await window.dialog("of 1 run?").getByRole("button", { name: "Remove Worktrees" }).click();
      await window.notification("Removed the worktrees of 1 run").waitFor();
      await window.screenshot("review-fixed");
    });
  },
);
