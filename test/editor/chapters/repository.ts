import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { mattermostMethods } from "../../../daemon/protocol/mattermost-api";
import { readPrompt } from "../../../daemon/workers/demo/reading";
import { CORRECT_ADD } from "../../support/modes";
import { NODE_PROJECT, playCoding } from "../../support/coding-script";
import { eventually } from "../../support/daemon";
import { readText, writeFiles } from "../../support/git-repository";
import { noticeOf, notifySetup } from "../../support/mattermost/notices";
import { StandIn } from "../../support/mattermost/server";
import { PLANTED_BUG, playReview } from "../../support/review-script";
import { readSarif } from "../../support/sarif";
import type { ScriptedTurn } from "../../support/scripted-model";
import { ComposerPage } from "../rig/composer";
import { card, pageButton } from "../rig/pages";
import { repo, resetRepository, scriptModel } from "../rig/real-agents";
import { beginChapter, bridge, latestRun, RUNS, window } from "../rig/story";

const BUGGY_ADD = NODE_PROJECT.files["add.mjs"];

const refusals: string[] = [];

async function play(turn: ScriptedTurn): Promise<string> {
  const { phase } = readPrompt(turn.prompt);
  if (turn.prompt.includes("read-only snapshot")) {
    if (phase === "draft") {
      refusals.push(await turn.call("finding_add", { ...PLANTED_BUG, quote: "eval(input)" }));
    }
    return playReview(turn);
  }
  return playCoding(turn);
}

export function repositoryWork(): void {
  let chat: StandIn;
  let composer: ComposerPage;

  beforeAll(async () => {
    composer = new ComposerPage(window);
    scriptModel(play);
    resetRepository({ "add.mjs": CORRECT_ADD });
    chat = await StandIn.start();
    const { mattermost, envFile } = notifySetup(chat);
    await beginChapter([]);
    bridge.writeConfig({ mattermost });
    writeFileSync(bridge.paths.envFile, envFile, { mode: 0o600 });
    await (await bridge.connect()).call(mattermostMethods.reconnect, {});
  });
  afterAll(() => chat?.close());

  it("reviews my changes, refuses an invented quotation, fixes the bug, tells me in chat and adopts the fix", async () => {
    const head = repo.git("rev-parse", "HEAD");
    writeFiles(repo.root, { "add.mjs": BUGGY_ADD });

    await composer.open("Review My Changes");
    await composer.set({ Changes: "Uncommitted changes", Depth: "Quick" });
    await composer.send();
    // As the timeline opens it takes the focus, which closes the list of notifications.
    await card(window, "Both agents approved the list of findings, not the code").waitFor();
    await window.expectNotification("Both agents approved the list of findings, not the code");
    await window.screenshots("timeline-review");
    await window.row(RUNS, "Review findings, 1 agreed").waitFor();
    expect(refusals).toEqual([expect.stringContaining("quote is not in")]);
    expect(await latestRun()).toMatchObject({ depth: "quick", spent: { turns: 2 } });
    // The rows move as the run completes, and a click may then miss.
    await eventually(async () => {
      await window
        .row(RUNS, /^P1: add\(\) subtracts.*high, agreed, by reading · add.mjs:1/)
        .click();
      await window.thread("P1 problem · high, agreed").waitFor({ timeout: 10_000 });
    });

    await window.page.locator('[id="status.problems"]').click();
    const problems = window.page.locator(".markers-panel .monaco-list-row");
    const problem = problems.filter({ hasText: PLANTED_BUG.text });
    await problem.filter({ hasText: /P1 high, agreed.*Ln 1,/ }).waitFor();
    const heading = "// Written after the review.\n";
    writeFiles(repo.root, { "NOTES.md": heading, "add.mjs": heading + BUGGY_ADD });
    await problem.filter({ hasText: "Ln 2," }).waitFor();
    await window.screenshots("review-findings");
    writeFiles(repo.root, { "add.mjs": BUGGY_ADD });

    await window.rowAction(RUNS, /^P1: add/, "Dismiss Finding…");
    await window.answer("Dismiss P1: Reason", "It is meant.");
    await window.row(RUNS, "Review findings, 1 dismissed").waitFor();
    await problem.waitFor({ state: "detached" });
    await window.rowAction(RUNS, /^P1: add/, "Restore Finding");
    await problem.waitFor();

    await window.rowAction(RUNS, "Review findings", "Fix Findings…");
    await composer.opened("Follow Up");
    expect(await composer.page.getByRole("checkbox", { name: /^P1: add/ }).isChecked()).toBe(true);
    await window.screenshots("composer-findings");
    await composer.send();
    await window.row(RUNS, /^Fix the findings P1.*completed/).waitFor();
    await window.row(RUNS, "Asked to fix, 1 finding of the review").waitFor();
    const { id } = await latestRun();
    const { post } = await noticeOf(chat, id, "Both agents approved");
    expect(post.message).toContain("2 files changed, +6 −1; the test command is `node --test`");
    expect(readText(repo.root, "add.mjs")).toBe(BUGGY_ADD);

    await window.clearNotifications();
    await window.rowAction(RUNS, /^Fix the findings P1/, "Adopt Change…");
    await window.answer("Adopt Change", "");
    // One that arrives while the list is open is put above what it shows.
    await window.row(RUNS, /^Applied the change/).waitFor();
    await window.expectNotification("Applied the change to your working files");
    expect(readText(repo.root, "add.mjs")).toBe(CORRECT_ADD);
    expect(readText(repo.root, "NOTES.md")).toBe(heading);
    expect(repo.git("rev-parse", "HEAD")).toBe(head);
    await problem.waitFor({ state: "detached" });
    await window.command("View: Toggle Panel Visibility");
  });

  it("saves the findings as SARIF, and installs and removes a hook", async () => {
    const file = join(bridge.home, "review.sarif");
    await window.clearNotifications();
    await window.command("Agent Bridge: Save Findings as SARIF…");
    await window.answer("Save Which Review?", "");
    await eventually(async () => expect(await window.input.inputValue()).toMatch(/\.sarif$/));
    await window.answer("Save Findings as SARIF", file);
    // The dialog drops an Enter that comes while it lists another folder.
    await eventually(async () => {
      const dialog = window.prompt("Save Findings as SARIF");
      await dialog.waitFor({ state: "hidden", timeout: 2000 }).catch(async (error: unknown) => {
        await window.input.press("Enter");
        throw error;
      });
    });
    await eventually(() => expect(readSarif(file).runs[0].results).toHaveLength(1));

    await window.command("Agent Bridge: Review Hooks…");
    await window.pick("Review Hooks", "Install pre-push");
    await window.pick("Review Hooks: Agents", "codex + claude");
    await window.expectNotification("pre-push: each push is reviewed first");
    expect(readText(repo.root, ".git/agent-bridge/pre-push")).toContain("--peer=claude");
    await window.command("Agent Bridge: Review Hooks…");
    await window.pick("Review Hooks", "Remove pre-push");
    await window.expectNotification("pre-push: no review");
    await window.clearNotifications();
  });

  it("filters the list, and removes the worktrees of what was adopted", async () => {
    await window.command("Agent Bridge: Filter Collaborations…");
    await window.pick("Filter Collaborations", "Text");
    await window.answer("Filter: Text", "p1 FIX");
    await window.row(RUNS, "Filtered, “p1 FIX”").waitFor();
    await window.row(RUNS, /^Review /).waitFor({ state: "detached" });
    await window.command("Agent Bridge: Clean Up…");
    await window.pick("Clean Up: Runs", "Adopted");
    await window.answer("Clean Up: Would Remove", "");
    await window.dialog("of 1 run?").getByRole("button", { name: "Remove Worktrees" }).click();
    await window.expectNotification("Removed the worktrees of 1 run");
    await window.screenshots("review-fixed");
  });

  it("leads from a problem in a deleted file to its diff, and drops one whose second line is fixed", async () => {
    const findings = [
      { file: "gone.mjs", quote: "export const rate = 2;", text: "The till still imports rate." },
      { file: "tax.mjs", quote: "let tax = 1;\ntax -= 2;", text: "The tax is negative." },
    ];
    scriptModel(async (turn) => {
      for (const each of readPrompt(turn.prompt).phase === "draft" ? findings : []) {
        await turn.call("finding_add", { ...PLANTED_BUG, ...each, title: each.text });
      }
      return playReview(turn);
    });
    repo.commit({ "gone.mjs": `${findings[0].quote}\n` });
    writeFiles(repo.root, { "gone.mjs": null, "tax.mjs": `${findings[1].quote}\n` });
    const review = ["--mode", "review", "--uncommitted", "--depth", "quick"];
    await bridge.json(["new", ...review, "--repository", repo.root], { cwd: repo.root });

    await window.page.locator('[id="status.problems"]').click();
    const [deletion, tax] = findings.map(({ text }) =>
      window.page.locator(".markers-panel .monaco-list-row", { hasText: text }),
    );
    await deletion.click();
    await window.activeTab("gone.mjs (deleted, base ↔ under review)").waitFor();
    await window.thread(findings[0].text).waitFor();
    await window.screenshots("review-deleted");
    await tax.waitFor();
    writeFiles(repo.root, { "tax.mjs": "let tax = 1;\ntax += 2;\n" });
    await tax.waitFor({ state: "detached" });
    repo.git("restore", "gone.mjs");
    await deletion.waitFor({ state: "detached" });
    await window.command("View: Toggle Panel Visibility");
  });

  it("starts a report on the repository with no web access, and cancels it", async () => {
    let offered: string[] = [];
    scriptModel(({ tools }) => {
      offered = tools;
      return new Promise(() => undefined);
    });
    await composer.start("Repository report", "What adds?");
    await window.row(RUNS, "What adds?, running").waitFor();
    expect(await latestRun()).toMatchObject({ mode: "report", repository: repo.root });
    await eventually(() => expect(offered.join()).toContain("file_search"));
    expect(offered.join()).not.toMatch(/web/i);

    await pageButton(window, "Cancel…").click();
    await window.dialogButton("Cancel Collaboration").click();
    await window.row(RUNS, "What adds?, cancelled").waitFor();
  });

  it("starts a review of another branch, with a goal", async () => {
    repo.git("switch", "-q", "-c", "greeting");
    repo.git("stash", "-q", "--include-untracked");
    repo.commit({ "hello.txt": "Hello.\n" });
    repo.git("switch", "-q", "-");
    await composer.start("Review", "Any typos?", { Changes: "Another branch", Branch: "greeting" });
    await window.unfold(RUNS, "Change under review, 1 file");
    await window.row(RUNS, /^hello\.txt, added/).waitFor();
  });

  it("starts a review of a commit, a range, a pull request and what is staged", async () => {
    repo.git("remote", "add", "origin", repo.root);
    repo.git("update-ref", "refs/pull/7/head", "greeting");
    writeFiles(repo.root, { "staged.txt": "", "stray.txt": "" });
    repo.git("add", "staged.txt");
    const scopes: [string, string, Record<string, string>][] = [
      ["One commit", "hello.txt", { Commit: "greeting" }],
      ["A range of commits", "hello.txt", { Range: "main..greeting" }],
      ["A pull request", "hello.txt", { Number: "7" }],
      ["Staged changes", "staged.txt", {}],
    ];
    for (const [scope, path, answers] of scopes) {
      await bridge.json(["cancel", (await latestRun()).id]);
      await composer.start("Review", scope, { Changes: scope, ...answers });
      await window.row(RUNS, `${scope}, running`).waitFor();
      const { diff } = await bridge.json(["diff", (await latestRun()).id]);
      expect(diff.match(/^diff --git \S+/gm)).toEqual([`diff --git a/${path}`]);
    }
  });

  it("writes a backup", async () => {
    const file = join(bridge.home, "backup.tar.gz");
    // A full list keeps a new notification out of sight.
    await window.clearNotifications();
    await window.command("Agent Bridge: Back Up…");
    // The dialog fills its box, and checks the answer, in its own time.
    await eventually(async () => expect(await window.input.inputValue()).toMatch(/\.tar\.gz$/));
    await window.answer("Back Up", file);
    await window.prompt("Back Up").waitFor({ state: "hidden" });
    await window.expectNotification(`Wrote ${file}`);
    expect(existsSync(file)).toBe(true);
  });
}
