import { homedir } from "node:os";
import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { z } from "zod";
import { withoutNpmFolders } from "../../client/npm-environment";
import { messageOf } from "../../host/errors";
import { resolvePaths, resolveUserPath } from "../../host/paths";
import { asFlag } from "../../present/options/naming";
import { type OptionRow, paramsFrom } from "../../present/options/option";
import { wholeNumber } from "../../present/options/parsers";
import { spellOut } from "../../protocol/errors";

function optionOf({ flag, value, help, hint, choices, conflicts = [], parse }: OptionRow): Option {
  const usage = value === undefined ? `--${flag}` : `--${flag} <${value}>`;
  const option = new Option(usage, spellOut(help, asFlag) + (hint ? ` (${hint})` : ""));
  option.conflicts(conflicts.map((other) => new Option(`--${other}`).attributeName()));
  if (choices) return option.choices(choices);
  return parse ? option.argParser(argument(parse)) : option;
}

/** Makes a parser's refusal an error of usage. One that gives a list can be repeated. */
export function argument(parse: (written: string) => unknown) {
  return (written: string, earlier: unknown): unknown => {
    try {
      const parsed = parse(written);
      return Array.isArray(parsed) ? [earlier ?? [], parsed].flat() : parsed;
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error));
    }
  };
}

export function countWithin(bounds: z.ZodNumber) {
  return argument(wholeNumber(bounds));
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

export interface SettingOptions {
  agent?: string;
  model?: string;
  cwd?: string;
}

/** The options that a thread keeps. */
export function addSettingOptions(command: Command): Command {
  return command
    .option(
      "--agent <agent>",
      "the agent to use; if you switch, the new agent is given the conversation so far",
    )
    .option("--model <model>", "the thread's model, or `default` for the agent's own")
    .option(
      "--cwd <dir>",
      "the folder to work in; the agent's `workdir` or `roots` in the config must contain it",
    );
}

export function settingsFrom({ agent, model, cwd }: SettingOptions) {
  return {
    agent,
    model: model === "default" ? null : model,
    cwd: cwd === undefined ? undefined : absolutePath(cwd),
  };
}

export function absolutePath(typed: string): string {
  return resolveUserPath(typed, homedir(), process.cwd());
}

/** Lets `--repository` and `--cwd` take a repository's short name, unless a folder here has it. */
export async function resolveRepositoryNames(command: Command): Promise<void> {
  for (const name of ["repository", "cwd"]) {
    const typed: unknown = command.getOptionValue(name);
    if (typeof typed !== "string" || typed.startsWith(".")) continue;
    const path = absolutePath(typed);
    if (existsSync(path) || dirname(path) !== process.cwd()) continue;
    const { repositoryInConfig } = await import("../../config/repository-in-config");
    const named = repositoryInConfig(resolvePaths(), basename(path));
    command.setOptionValueWithSource(name, named ?? typed, "cli");
  }
}
