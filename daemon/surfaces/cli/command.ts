import type { Command } from "commander";
import { Output } from "./output";

export const EXIT = { ok: 0, failure: 1, usage: 2, findings: 3, interrupted: 130 };

export const ID_HELP =
  "a run's id, as `agent-bridge collaborations` lists it; the first few characters are enough";

/** Adds a command that reports, and so takes --json. Examples leave out the program's name. */
export function addCommand(
  parent: Command,
  name: string,
  description: string,
  examples: string[],
): Command {
  const lines = examples.map((example) => `  agent-bridge ${example}`);
  return parent
    .command(name)
    .description(description)
    .summary(description.split(/\.(?: |$)/, 1).join())
    .option("--json", "print the result, or the error, as JSON")
    .addHelpText("after", `\nExamples:\n${lines.join("\n")}`);
}

/** Adds one whose first argument is a run. */
export const addForRun: typeof addCommand = (...command) =>
  addCommand(...command).argument("<id>", ID_HELP);

export interface JsonOption {
  json?: boolean;
}

export function outputFor(options: JsonOption): Output {
  return new Output(options.json ?? false);
}
