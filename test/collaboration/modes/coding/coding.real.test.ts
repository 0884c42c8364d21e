import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readPrompt } from "../../../../daemon/workers/demo/reading";
import {
  NODE_PROJECT,
  playCoding,
  PYTHON_PROJECT,
  runCommand,
} from "../../../support/coding-script";
import { TestRepository } from "../../../support/git-repository";
import { lacks, pathOf } from "../../../support/needs";
import { realBridge } from "../../../support/real-bridge";
import { turns } from "../../../support/scripted-model";

const NEW = ["new", "--mode", "collaborative_coding", "--goal", "Fix add()", "--watch"];

describe.skipIf(lacks("codex", "claude", "bwrap", "python"))(
  "the real Codex and Claude Code",
  () => {
    test("fix a Node repository and add a regression test, through a merge conflict", async () => {
      const script = turns(async (turn) => {
        const { phase, isInitiator } = readPrompt(turn.prompt);
        if (phase === "scope" && isInitiator) {
          await turn.call("work_split", { initiator: ["add.mjs"], peer: ["two.test.mjs"] });
        } else if (turn.prompt.includes("Resolve the merge conflict")) {
          const marked = await turn.call("conflict_read", { path: "NOTES.md" });
          const content = marked.replace(/^[<=>|]{7}.*\n/gm, "");
          await turn.call("conflict_resolve", { path: "NOTES.md", content });
        } else if (phase === "draft") {
          const new_text = `Changes:\n- ${isInitiator ? "A fix" : "A test"}\n`;
          await turn.call("file_edit", { path: "NOTES.md", old_text: "Changes:\n", new_text });
        }
        return playCoding(turn);
      });
      const { bridge } = await realBridge(script);
      const repo = new TestRepository(NODE_PROJECT.files);
      const before = repo.usersState();
      const { id, dir } = await bridge.json([...NEW, "--repository", ".", "--depth", "thorough"], {
        cwd: repo.root,
      });

      expect(repo.usersState()).toEqual(before);
      expect((await bridge.json(["verify", dir])).ok).toBe(true);
      const { code } = await bridge.json(["collaboration", id]);
      expect(repo.git("log", "--merges", "--format=%an", code.commit)).toBe("claude");
      expect(repo.git("show", `${code.commit}:NOTES.md`)).toBe("Changes:\n- A fix\n- A test");
      expect(repo.git("show", `${code.commit}:add.mjs`)).toContain("a + b");
    });

    test("fix a Python repository, running its tests as they go", async () => {
      const testOutputs: string[] = [];
      const script = turns(async (turn) => {
        const answer = await playCoding(turn, PYTHON_PROJECT);
        if (readPrompt(turn.prompt).phase === "draft") {
          testOutputs.push(await runCommand(turn.call, PYTHON_PROJECT.testCommand));
        }
        return answer;
      });
      const { bridge } = await realBridge(script);
      symlinkSync(pathOf("python"), join(bridge.bin, "python3"));
      const repo = new TestRepository(PYTHON_PROJECT.files);
      const before = repo.usersState();
      const options = ["--repository", repo.root, "--test-command", PYTHON_PROJECT.testCommand];
      const { id } = await bridge.json([...NEW, ...options, "--initiator", "claude"]);

      expect(repo.usersState()).toEqual(before);
      expect(testOutputs).toEqual([expect.stringMatching(/Ran 2 tests[^]*OK/)]);
      const { branch } = await bridge.json(["adopt", id]);
      expect(repo.git("diff", "--name-only", "main", branch)).toBe("add.py\ntest_two.py");
    });
  },
);
