import { existsSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { readPrompt } from "../../../daemon/workers/demo/reading";
import { Latch } from "../../collaboration/rig";
import { fixBug, nodeTest, playCoding, runCommand } from "../../support/coding-script";
import { eventually } from "../../support/daemon";
import { startForge } from "../../support/forge";
import { readText, writeFiles } from "../../support/git-repository";
import type { ScriptedTurn } from "../../support/scripted-model";
import { ComposerPage } from "../rig/composer";
import { card, pageButton, statusItem } from "../rig/pages";
import { png } from "../rig/png";
import { repo, resetRepository, scriptModel } from "../rig/real-agents";
import { beginChapter, bridge, latestRun, RUNS, window } from "../rig/story";

const FILES = {
  "one.test.mjs": nodeTest("adds one", "assert.equal(add(1, 1), 2)"),
  "old.txt": "Nobody reads this.\n",
  "data.bin": "\0one",
  "shots/cart.png": png(40),
  "shots/wide.png": png(90),
};

const afterFirstEdit = new Latch();
const afterSecondEdit = new Latch();
const afterCommand = new Latch();
const prompts: string[] = [];

async function play(turn: ScriptedTurn): Promise<string> {
  const { phase, isInitiator, draftVersion } = readPrompt(turn.prompt);
  prompts.push(turn.prompt);
  if (phase === "draft" && isInitiator && draftVersion === 0) {
    await turn.call("file_edit", { path: "add.mjs", old_text: ";\n", new_text: "; // wrong\n" });
    await afterFirstEdit.wait();
    // In this order the worktree is never unchanged, which would fold its row.
    await fixBug(turn.call);
    await turn.call("file_edit", { path: "add.mjs", old_text: " // wrong", new_text: "" });
    await afterSecondEdit.wait();
    await runCommand(
      turn.call,
      "rm old.txt; mv NOTES.md HISTORY.md; printf '\\0other' > data.bin; echo hello > new.txt; cp shots/wide.png shots/cart.png",
    );
    await afterCommand.wait();
  }
  return playCoding(turn);
}

export function coding(): void {
  const entries = () => window.page.locator(".multiDiffEntry:visible .header");

  beforeAll(async () => {
    scriptModel(play);
    resetRepository(FILES);
    await beginChapter([]);
  });

  it("starts with the proposed test command, and asks in place about a failing base", async () => {
    const composer = new ComposerPage(window);
    await composer.open("New Collaboration");
    await composer.set({ Kind: "Code change" });
    const tests = composer.field("Tests, without the network");
    await eventually(async () => expect(await tests.inputValue()).toBe("node --test"));
    await composer.send("Fix add()");

    await window.row(RUNS, /^Q1: These fail before any change/).waitFor();
    await window.row(RUNS, /^Consent: These fail.*my project · Fix add/).waitFor();
    await statusItem(window, "Agent Bridge: 1 needs you").waitFor();
    await card(window, "Consent Q1").getByText("$ node --test").waitFor();
    await window.screenshots("consent");
    expect(prompts).toEqual([]);
    await pageButton(window, "Yes, Go On").press("Enter");
    await window.clearNotifications();
  });

  it("shows a worktree's diff, and keeps it current while the agent edits", async () => {
    await window.unfold(RUNS, "codex, 1 file changed · working");
    await window.row(RUNS, "add.mjs, modified · +1 −1").click();
    await window.activeTab("add.mjs (base ↔ codex)").waitFor();
    await window.expectText("a - b;", "original");
    await window.expectText("a - b; // wrong", "modified");
  });

  it("keeps a file viewed over a reload, until it changes, and then shows only what is new", async () => {
    await window.command("Agent Bridge: Mark File as Viewed");
    await window.row(RUNS, "codex, 1 file changed · 1 viewed").waitFor();
    await window.reload();
    await window.unfold(RUNS, "codex, 1 file changed · 1 viewed");
    await window
      .row(RUNS, /^add.mjs.* · viewed/)
      .getByRole("checkbox", { checked: true })
      .waitFor();

    afterFirstEdit.open();
    await window.expectText("a + b;", "modified");
    const changed = window.row(RUNS, /^add.mjs.*changed since you viewed it/);
    await changed.getByRole("checkbox", { checked: false }).waitFor();
    await window.rowAction(RUNS, /^add.mjs/, "Open Changes Since Last Look");
    await window.activeTab("add.mjs (last look ↔ codex)").waitFor();
    await window.expectText("a - b; // wrong", "original");
    await window.screenshots("coding-last-look");
    await changed.click();
    await window.activeTab("add.mjs (base ↔ codex)").waitFor();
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
    await window.row(RUNS, /^codex, 6 files/).waitFor();
    // The tab is not replaced under a reply that is being written.
    await window
      .thread("Or for arrays?")
      .getByRole("button", { name: /^Reply/ })
      .click();
    await window.activeTab(/base ↔ codex.*6 files/).waitFor();

    await entries()
      .filter({ hasText: /HISTORY\.md.*R.*NOTES\.md/ })
      .waitFor();
    await entries()
      .filter({ hasText: /new\.txt.*A/ })
      .waitFor();
    await entries()
      .filter({ hasText: /old\.txt.*D/ })
      .waitFor();
    await window.expectText("Binary file, 4 bytes", "original");
    await window.expectText("Binary file, 6 bytes", "modified");
    await window.row(RUNS, "HISTORY.md, renamed from NOTES.md").waitFor();
    await window.row(RUNS, "data.bin, modified · binary").waitFor();
    await window.row(RUNS, "integration, no change").waitFor();
    await window.screenshots("coding-all-changes");
  });

  it("shows both versions of a changed image", async () => {
    await window.row(RUNS, "cart.png, shots · modified").click();
    await eventually(async () => {
      const images = window.page
        .frames()
        .map((frame) =>
          frame
            .locator("body.ready img")
            .evaluateAll((all) => all.map((each: any) => each.naturalWidth)),
        );
      expect((await Promise.all(images)).flat().sort()).toEqual([40, 90]);
    });
    await window.screenshots("coding-image");
  });

  it("goes through the files from the keyboard, and leaves the viewed ones out", async () => {
    const press = async (...keys: string[]) => {
      for (const key of keys) await window.page.keyboard.press(key);
    };
    async function focusTree() {
      await window.command("Agent Bridge: Focus on Collaborations View");
      await window.view(RUNS).locator(".monaco-list:focus").waitFor();
    }
    await focusTree();
    await press("ArrowUp", "ArrowUp", "ArrowUp", "Tab", "Space");
    await window.row(RUNS, /^data\.bin.* · viewed/).waitFor();
    await focusTree();
    await press("ArrowDown", "Enter");
    await window.activeTab("new.txt").waitFor();
    await window.command("Agent Bridge: Mark File as Viewed and Open Next");
    await window.activeTab("old.txt").waitFor();

    await window.command("Agent Bridge: Open Changes Since Last Look");
    await window.answer("Open Changes Since Last Look", "");
    await window.answer("Which Worktree?", "codex");
    await window.activeTab(/last look ↔ codex.*4 files/).waitFor();
    await window.screenshots("coding-viewed");
  });

  it("opens the agent's worktree in a terminal and in a window", async () => {
    const { code } = await bridge.json(["collaboration", (await latestRun()).id]);
    const { path } = code.worktrees.find(({ name }) => name === "initiator");
    async function open(where: string) {
      await window.command(`Agent Bridge: Open Worktree in ${where}`);
      await window.answer(`Open Worktree in ${where}`, "");
      await window.answer("Which Worktree?", "codex");
    }
    await open("Terminal");
    await window.page.locator(".terminal.xterm.focus").waitFor();
    await window.page.keyboard.type("pwd > ~/where.txt; exit\n");
    await eventually(() => expect(readText(bridge.home, "where.txt")).toBe(`${path}\n`));

    await open("New Window");
    const [opened] = await Promise.all([
      window.page.context().waitForEvent("page"),
      window.dialogButton("Open Window").click(),
    ]);
    await opened.waitForURL(/folder=/, { waitUntil: "commit" });
    expect(new URL(opened.url()).searchParams.get("folder")).toBe(path);
    await opened.close();
  });

  it("compares one agent's worktree with the other's", async () => {
    await window.rowAction(RUNS, /^codex, 6 files/, "Compare With…");
    await window.pick("Compare codex With", "claude");
    await window.pick("Open Which File?", "old.txt");
    await window.activeTab("old.txt (deleted, claude ↔ codex)").waitFor();
    await window.expectText("Nobody reads this.", "original");
    await window.fold(RUNS, /^codex, 6 files/);
  });

  it("adopts nothing unapproved without a confirmation", async () => {
    await window.command("Agent Bridge: Adopt Change…");
    await window.pick("Adopt Which Change?", "Fix add()");
    await window.dialog("have not approved").getByRole("button", { name: "Cancel" }).click();
    expect(repo.git("branch", "--list", "agent-bridge/*")).toBe("");
  });

  it("offers a follow-up for a reply that was being written as the run completed", async () => {
    await window.row(RUNS, /^C1: Is this right/).click();
    await window.activeTab("add.mjs").waitFor();
    await window.typeInThread("C1 comment", "Greet by name.");
    afterCommand.open();
    await window.row(RUNS, "Fix add(), completed").waitFor();
    await window.row(RUNS, /^C1: Is this right.*answered/).waitFor();
    await window.clearNotifications();
    await window
      .thread("Greet by name.")
      .getByRole("button", { name: /^Reply/ })
      .click();
    await window.notificationButton("Not sent", "Follow Up…");
    const composer = new ComposerPage(window);
    await composer.opened("Follow Up");
    expect(await composer.task.inputValue()).toMatch(
      /^In add.mjs, line 1: Greet by name.\n\n> export/,
    );
    await window.command("View: Close All Editors");
  });

  it("gives the first comment to the agents, and shows their answer in the integration", async () => {
    const asked = prompts.find((prompt) => prompt.includes("Answer the user on C1"));
    expect(asked).toMatch(/for strings[^]*in "add.mjs", line 1[^]*a \+ b[^]*for arrays/);

    await window.row(RUNS, /^C1: Is this right.*answered/).click();
    await window.activeTab("add.mjs (base ↔ integration)").waitFor();
    await window.thread("As you ask.").waitFor();
    await window.screenshots("coding-comment");
  });

  it("opens the log of the daemon's test run", async () => {
    await window.unfold(RUNS, /^Test runs/);
    await window.row(RUNS, /^Commit \w+, passed/).click();
    await window.expectText("adds two");
    await window.screenshots("coding-tests");
    await window.fold(RUNS, /^Test runs/);
  });

  it("saves the change over a patch file that exists, after a yes", async () => {
    writeFiles(bridge.home, { "change.patch": "An older one." });
    await window.rowAction(RUNS, /^Fix add/, "Adopt Change…");
    await window.pick("Adopt Change", "Patch file");
    await eventually(async () => expect(await window.input.inputValue()).toMatch(/\.patch$/));
    await window.answer("Save Patch", join(bridge.home, "change.patch"));
    // The dialog drops an Enter that comes while it lists another folder.
    const question = window.page.locator(".quick-input-widget", { hasText: "already exists" });
    await eventually(async () => {
      if (!(await question.isVisible())) await window.input.press("Enter");
      await question.waitFor({ timeout: 2000 });
    });
    await question.getByRole("button", { name: "OK" }).click();
    await eventually(() => expect(readText(bridge.home, "change.patch")).toContain("a + b"));
  });

  it("adopts the change as a branch, saying that the base has moved, and cleans up", async () => {
    repo.commit({ "later.txt": "Meanwhile.\n" });
    await window.rowAction(RUNS, /^Fix add/, "Adopt Change…");
    await window.pick("Adopt Change", "New branch");
    await window.answer("Adopt Change: Branch", "main");
    await window
      .dialog('The branch "main" exists')
      .getByRole("button", { name: /Branch/ })
      .click();
    await window.answer("Adopt Change: Branch", "fix-add");
    await window.expectNotification("The base has moved");
    expect(repo.git("show", "fix-add:add.mjs")).toContain("a + b");

    const { id } = await latestRun();
    const { code } = await bridge.json(["collaboration", id]);
    await window.rowAction(RUNS, /^Worktrees/, "Clean Worktrees");
    await window.row(RUNS, "Worktrees, removed").waitFor();
    expect(code.worktrees.map(({ path }) => existsSync(path))).toEqual([false, false, false]);
    await window.row(RUNS, /^two\.test\.mjs, added/).click();
    await window.expectText("adds two", "modified");
    await window.screenshots("coding-adopted");
  });

  it("opens a pull request, merges, leaves a conflict, undoes both, and has the pair update the change", async () => {
    async function adopt(way: string) {
      await window.clearNotifications();
      await window.rowAction(RUNS, /^Fix add/, "Adopt Change…");
      await window.pick("Adopt Change", way);
    }
    const remedy = (name: string) =>
      window.dialog("was not adopted").getByRole("button", { name }).click();
    await (await startForge(repo)).logInAt(bridge.home);
    await adopt("Push and open a pull request");
    await window.answer("Adopt Change: Branch", "fix-add");
    await window.expectNotification("shop/pull/1");
    repo.git("remote", "remove", "origin");

    await adopt("Merge into the current branch");
    await window.expectNotification("Merged into main");
    expect(repo.git("show", "HEAD:add.mjs")).toContain("a + b");
    await adopt("Undo");
    await window.expectNotification("Undone");

    repo.commit({ "add.mjs": "export const add = (x, y) => x - y;\n" });
    await adopt("Apply to the working files");
    await remedy("Leave Conflicts");
    await window.expectNotification("Resolve the conflicts in: add.mjs");
    expect(repo.git("status", "-s")).toContain("UU add.mjs");
    await window.page.locator(".part.sidebar h2", { hasText: "Source Control" }).waitFor();
    await window.openSidebar();
    await adopt("Undo");
    await window.expectNotification("Undone");
    expect(repo.git("status", "-s")).toBe("");

    const { id } = await latestRun();
    scriptModel(() => new Promise(() => undefined));
    await adopt("Merge into the current branch");
    await remedy("Bring Up to Date");
    await window.expectNotification("bringing the change up to date");
    const update = await latestRun();
    expect(update.follows).toBe(id);
    await bridge.json(["cancel", update.id]);
  });
}
