import * as z from "zod";
import type { Finished } from "../../../repository/environment/shell";
import { outputSoFar } from "../command-runs";
import { type DiskTool, text, type TurnInHand } from "./tool";

type Runner = (command: string, turn: TurnInHand, signal: AbortSignal) => Promise<Finished>;

const runInput = z.strictObject({ command: text(20_000) });
const waitInput = z.strictObject({ id: z.int().min(1), stop: z.boolean().default(false) });

const commandWait: DiskTool<typeof waitInput> = {
  name: "command_wait",
  description: "Wait a while longer for a command that is still running, or stop it.",
  input: waitInput,
  act: ({ id, stop }, { jobs }) => jobs.wait(id, stop),
};

/** `place` is what the seat knows its files as. */
export function commandTools(place: string, run: Runner): DiskTool[] {
  const commandRun: DiskTool<typeof runInput> = {
    name: "command_run",
    effect: "overwrites",
    description: `Run a Bash command at the root of your ${place}, in a sandbox with no network: a test, the compiler, a script. A long one returns an id to wait for. It is ended when your turn ends.`,
    input: runInput,
    act: ({ command }, turn) =>
      turn.jobs.run({
        work: async (signal) => describeEnd(await run(command, turn, signal)),
        soFar: () => outputSoFar(turn.active, command),
      }),
  };
  return [commandRun, commandWait];
}

export function describeEnd({ exitCode, outcome, output }: Finished): string {
  const ending =
    exitCode === null ? `It was ${outcome.replace("_", " ")}` : `Exit code ${exitCode}`;
  return `${ending}.\n${output}`;
}
