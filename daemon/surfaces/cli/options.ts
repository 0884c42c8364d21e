import { type Command, Option } from "commander";
import { withoutNpmFolders } from "../../client/npm-environment";
import { type OptionRow, paramsFrom } from "../options/option";

function optionOf({ flag, value, help, choices, parse }: OptionRow): Option {
  const option = new Option(value === undefined ? `--${flag}` : `--${flag} <${value}>`, help);
  if (choices) return option.choices(choices);
  if (!parse) return option;
  return option.argParser((written, earlier: unknown) => {
    const parsed = parse(written);
    return Array.isArray(parsed) ? [earlier ?? [], parsed].flat() : parsed;
  });
}

export function addOptions(command: Command, rows: OptionRow[], heading?: string): Command {
  if (heading !== undefined) command.optionsGroup(heading);
  for (const row of rows) command.addOption(optionOf(row));
  return command;
}

export function isGiven(command: Command, row: OptionRow): boolean {
  const option = optionOf(row);
  const name = option.attributeName();
  const isNegated = command.getOptionValue(name) === false;
  return command.getOptionValueSource(name) === "cli" && isNegated === option.negate;
}

export function givenParams(rows: OptionRow[], options: object): Record<string, unknown> {
  return paramsFrom(rows, (row) => Reflect.get(options, optionOf(row).attributeName()));
}

/** So that commands find the programs that this terminal finds, whoever started the daemon. */
export function terminalPath(): string {
  return withoutNpmFolders(process.env.PATH ?? "");
}
