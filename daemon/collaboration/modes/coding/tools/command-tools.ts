import * as z from "zod";
import type { Finished } from "../../../../repository/environment/shell";
import { text } from "../../../engine/tools/tool";
import { defineCodeTool } from "./code-tool";

function report(number: number, run: Finished | undefined): string {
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
  async act({ command }, { commands }) {
    const number = commands.start(command);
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
