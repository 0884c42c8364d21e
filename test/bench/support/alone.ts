// The floor of a run: one agent's own program, as it comes, doing the same task with its shell.
import { join } from "node:path";
import { execa } from "execa";
import { expect } from "vitest";
import { shellWord } from "../../../daemon/host/shell-word";
import { DESCRIPTION, NODE_PROJECT } from "../../support/coding-script";
import type { TestBridge } from "../../support/daemon";
import { reportText } from "../../support/report-script";
import { PLANTED_BUG } from "../../support/review-script";
import { type Script, turns } from "../../support/scripted-model";

const { source, regressionTest, testCommand } = NODE_PROJECT;

/**
 * What the scripted author of a run does, and what the bridge does for it: showing the change, and
 * running the tests. Each command is one request, and is given with what it must print.
 */
const TASKS = {
  collaborative_coding: {
    commands: [
      ["grep -rn 'a - b' --include '*.mjs' .", source],
      [`sed -i 's/a - b/a + b/' ${source}`, ""],
      [`printf %s ${shellWord(regressionTest.content)} > ${regressionTest.path}`, ""],
      [`${testCommand} && echo "passed: $?"`, "passed: 0"],
    ],
    answer: DESCRIPTION,
  },
  review: { commands: [["git diff", PLANTED_BUG.quote]], answer: PLANTED_BUG.text },
  report: { commands: [], answer: reportText() },
};

export const ALONE = [
  {
    name: "Codex",
    command: ["codex", "exec", "--sandbox", "workspace-write"],
    shell: (cmd: string) => ["exec_command", { cmd, login: false }] as const,
  },
  {
    name: "Claude Code",
    command: ["claude", "--allowedTools", "Bash", "-p"],
    shell: (command: string) => ["Bash", { command }] as const,
  },
];

export async function workAlone(
  { bridge, model }: { bridge: TestBridge; model: { script: Script } },
  { command: [program, ...args], shell }: (typeof ALONE)[number],
  { mode, goal, repository }: { mode: string; goal: string; repository: string },
): Promise<void> {
  const { commands, answer } = TASKS[mode];
  const outputs: string[] = [];
  model.script = turns(async ({ call }) => {
    for (const [command] of commands) outputs.push(await call(...shell(command)));
    return answer;
  });
  const options = { cwd: repository, env: bridge.env, extendEnv: false, input: "" };
  const { stdout } = await execa(join(bridge.bin, program), [...args, goal], options);

  expect(outputs).toEqual(commands.map(([, shown]) => expect.stringContaining(shown)));
  expect(stdout).toContain(answer.trim());
}
