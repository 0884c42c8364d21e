import type { Command } from "commander";
import { createProgram } from "../../daemon/surfaces/cli/program";

const HELP_WIDTH = 100;

export function cliReference(): string {
  const { program } = createProgram();
  return [
    "<!-- Generated from the command line's own help by `npm run schema`. -->",
    "# The command line",
    "This page holds the `--help` of every command. [Scripts and the API](api.md) has the exit codes.",
    helpOf(program),
    ...sectionsBelow(program, []),
  ].join("\n\n");
}

function sectionsBelow(parent: Command, words: string[]): string[] {
  const visible = parent.createHelp().visibleCommands(parent);
  return parent.commands
    .filter((command) => visible.includes(command))
    .flatMap((command) => {
      const name = [...words, command.name()];
      return [`## ${name.join(" ")}`, helpOf(command), ...sectionsBelow(command, name)];
    });
}

/** `helpInformation` would leave out the examples. */
function helpOf(command: Command): string {
  let help = "";
  command.configureOutput({
    writeOut: (text) => (help += text),
    getOutHelpWidth: () => HELP_WIDTH,
    getOutHasColors: () => false,
  });
  command.outputHelp();
  return `\`\`\`text\n${help.trim()}\n\`\`\``;
}
