// One window and one coding run: each test goes on from where the last one ended.
import { existsSync } from "node:fs";
import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest";
import { readPrompt } from "../../daemon/workers/demo/reading";
import { Latch } from "../collaboration/rig";
import { fixBug, NODE_PROJECT, playCoding, runCommand } from "../support/coding-script";
import { eventually, TestBridge } from "../support/daemon";
import { TestRepository } from "../support/git-repository";
import { lacks } from "../support/needs";
import { setUpRealAgents } from "../support/real-agents";
import {
  type ScriptedModel,
  type ScriptedTurn,
  startScriptedModel,
  turns,
} from "../support/scripted-model";
import { type Editor, type EditorWindow, startEditor } from "./rig";

const RUNS = "Collaborations";
const FILES = { ...NODE_PROJECT.files, "old.txt": "Nobody reads this.\n", "data.bin": "\0one" };

const afterFirstEdit = new Latch();
const afterSecondEdit = new Latch();
const afterCommand = new Latch();

async function play(turn: ScriptedTurn): Promise<string> {
  const { phase, isInitiator, draftVersion } = readPrompt(turn.prompt);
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
    let model: ScriptedModel;
    let editor: Editor;
    let window: EditorWindow;
    let repo: TestRepository;
    let id: string;

    const entries = () => window.page.locator(".multiDiffEntry:visible .header");
    const expectText = (side: "original" | "modified", text: string) =>
      eventually(async () => expect(await window.editorText(side)).toContain(text));

    beforeAll(async () => {
      model = await startScriptedModel(turns(play));
      bridge = new TestBridge();
      const { env } = setUpRealAgents({ home: bridge.home, modelUrl: model.url });
      Object.assign(bridge.env, env, { PATH: bridge.env.PATH });
      repo = new TestRepository(FILES, [], bridge.home);
      editor = await startEditor(bridge);
      window = await editor.openWindow(repo.root);
      await window.openSidebar();
      await window.fold("Agents");
    });

    afterEach(async ({ task }) => {
      if (task.result?.state === "fail")
        await window.screenshot(`failed ${task.name.slice(0, 40)}`);
    });

    afterAll(async () => {
      try {
        await editor?.close();
      } finally {
        await bridge.dispose().finally(() => model.close());
      }
    });

    it("shows a worktree's diff, and keeps it current while the agent edits", async () => {
      const request = [
        "--mode",
        "collaborative_coding",
        "--repository",
        ".",
        "--goal",
        "Fix add()",
      ];
      ({ id } = await bridge.json(["new", ...request], { cwd: repo.root }));

      await window.row(RUNS, "codex, 1 file changed · working").click();
      await window.row(RUNS, "add.mjs, modified · +1 −1").click();
      await window.activeTab("add.mjs (base ↔ codex)").waitFor();
      await expectText("original", "a - b;");
      await expectText("modified", "a - b; // wrong");

      afterFirstEdit.open();
      await expectText("modified", "a + b;");
    });

    it("takes added, deleted, renamed and binary files into an open multi-file diff", async () => {
      await window.rowAction(RUNS, /^codex, 1 file/, "Open All Changes");
      await window.activeTab(/base ↔ codex.*1 file/).waitFor();
      afterSecondEdit.open();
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
      await window.screenshot("coding-all-changes");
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

    it("opens the log of the daemon's test run", async () => {
      afterCommand.open();
      await window.row(RUNS, "Fix add(), completed").waitFor();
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

      const { code } = await bridge.json(["collaboration", id]);
      await window.rowAction(RUNS, /^Worktrees/, "Clean Worktrees");
      await window.row(RUNS, "Worktrees, removed").waitFor();
      expect(code.worktrees.map(({ path }) => existsSync(path))).toEqual([false, false, false]);
      await window.row(RUNS, /^two\.test\.mjs, added/).click();
      await expectText("modified", "adds two");
      await window.screenshot("coding-adopted");
    });
  },
);
