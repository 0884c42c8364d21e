import { type CallTool, readPrompt } from "../../daemon/workers/demo/reading";
import { answerComments, playCleanReport, type SeatView, submit } from "./report-script";

/** A repository whose `add` subtracts, with a test too weak to notice. */
export interface BuggyProject {
  files: Record<string, string>;
  source: string;
  regressionTest: { path: string; content: string };
  testCommand: string;
}

export function nodeTest(name: string, assertion: string): string {
  return `import assert from "node:assert";
import { test } from "node:test";
import { add } from "./add.mjs";

test("${name}", () => ${assertion});
`;
}

export const NODE_PROJECT: BuggyProject = {
  files: {
    "add.mjs": "export const add = (a, b) => a - b;\n",
    "zero.test.mjs": nodeTest("adds zero", "assert.equal(add(1, 0), 1)"),
    "NOTES.md": "Changes:\n",
    ".gitignore": "deps\n*.local\n",
  },
  source: "add.mjs",
  regressionTest: {
    path: "two.test.mjs",
    content: nodeTest("adds two", "assert.equal(add(1, 2), 3)"),
  },
  testCommand: "node --test",
};

function pythonTest(assertion: string): string {
  return `import unittest
from add import add

class AddTest(unittest.TestCase):
    def test_add(self):
        self.assertEqual(${assertion})
`;
}

export const PYTHON_PROJECT: BuggyProject = {
  files: {
    "add.py": "def add(a, b):\n    return a - b\n",
    "test_zero.py": pythonTest("add(1, 0), 1"),
    "NOTES.md": "Changes:\n",
  },
  source: "add.py",
  regressionTest: { path: "test_two.py", content: pythonTest("add(1, 2), 3") },
  testCommand: "python3 -m unittest",
};

export const DESCRIPTION = "# Make add() add\n\n## Answer\n\nIt subtracted.\n";

export function fixBug(call: CallTool, { source } = NODE_PROJECT): Promise<string> {
  return call("file_edit", { path: source, old_text: "a - b", new_text: "a + b" });
}

/** Waits for the command however long it takes, as the tool tells a model to. */
export async function runCommand(call: CallTool, command: string): Promise<string> {
  let answer = await call("command_run", { command });
  for (let id; (id = /^Still running.* id (\d+)/.exec(answer)?.[1]);) {
    answer = await call("command_wait", { id: Number(id) });
  }
  return answer;
}

/** Plays either seat of a coding run: one fixes the bug, and it or its challenger adds a test. */
export async function playCoding(view: SeatView, project = NODE_PROJECT): Promise<string> {
  const { prompt, call } = view;
  const { phase, depth } = readPrompt(prompt);
  if (phase === "analysis") {
    await call("analysis_submit", { text: await call("file_search", { pattern: "a - b" }) });
  } else if (phase !== "draft" && phase !== "revise") {
    await playCleanReport(view);
  } else {
    const isChallenger = prompt.includes("Your role: challenger");
    if (!isChallenger) await fixBug(call, project);
    if (isChallenger || depth !== "thorough") await call("file_write", project.regressionTest);
    await answerComments(view);
    await submit(view, isChallenger ? undefined : DESCRIPTION);
  }
  return "Done.";
}
