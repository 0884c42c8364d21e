import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { testBridge } from "../../support/daemon";
import { addAgents } from "./support";

const GOAL = 'Größe?\n\n| a | b |\n| - | - |\n\nSELECT "x";\n';

test("a goal comes as written from a file or standard input, for a run and a routine", async () => {
  const bridge = testBridge();
  addAgents(bridge);
  writeFileSync(join(bridge.home, "task.md"), `\uFEFF${GOAL}`, "utf16le");

  const run = await bridge.json(["new", "--goal", "-", "--max-turns", "1"], { input: GOAL });
  const routine = await bridge.json("routine add r --every 1d --goal-file task.md".split(" "));
  expect([run.goal, routine.task.goal].map((goal) => goal.trim())).toEqual([
    GOAL.trim(),
    GOAL.trim(),
  ]);
});

test.each([
  ["ask -", /Standard input is not UTF-8 text.*Windows-1252/],
  ["new --goal -", /Standard input is not UTF-8 text/],
  ["new --goal-file absent.md", /absent\.md cannot be read/],
  ["new --goal-file a.md --goal Hi", /cannot be used with/],
])("%s is refused with the cause", async (words, cause) => {
  const input = Buffer.from("Café?", "latin1");
  const { exitCode, stderr } = await testBridge().cli(words.split(" "), { input });
  expect([exitCode === 0, stderr]).toEqual([false, expect.stringMatching(cause)]);
});
