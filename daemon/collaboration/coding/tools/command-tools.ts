import { z } from "zod";
import { text } from "../../tools/tool";
import type { FinishedRun } from "../work/command-runs";
import { defineCodeTool } from "./code-tool";

function report(number: number, run: FinishedRun | undefined): string {
  if (!run) return `Still running. Call command_wait with id ${number}.`;
  const ending =
    run.exitCode === null ? `It was ${run.outcome.replace("_", " ")}` : `Exit code ${run.exitCode}`;
  return `${ending}.\n${run.output}`;
}

const commandRun = defineCodeTool({
  name: "command_run",
  effect: "overwrites",
  description:
    "Run a Bash command at the root of your worktree, in a sandbox with no network: a test, the compiler, a generator. A long one returns an id to wait for. It is ended when your turn ends.",
  input: z.strictObject({ command: text(20_000) }),
  async act({ command }, { seat, workspace, commands }) {
    const number = commands.start(command, workspace.trees[seat].root);
    return report(number, await commands.wait(number, false));
  },
});

const commandWait = defineCodeTool({
  name: "command_wait",
  description: "Wait a while longer for a command that is still running, or stop it.",
  input: z.strictObject({ id: z.int().min(1), stop: z.boolean().default(false) }),
  async act({ id, stop }, { commands }) {
    return report(id, await commands.wait(id, stop));
  },
});

export const commandTools = [commandRun, commandWait];
