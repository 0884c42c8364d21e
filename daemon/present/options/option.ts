import type { Wording } from "../../protocol/errors";

/** One option, as every surface takes it. */
export interface OptionRow {
  /** With "no-" before it, it sets its parameter to false. */
  flag: string;
  /** The parameter of the API that it sets, such as "budget.turns". */
  param: string;
  /** What it means, in words that hold on every surface. */
  help: Wording;
  /** How to write it on the command line. */
  hint?: string;
  /** Its name in the editor, if that is not its flag in words. */
  label?: string;
  /** The flags that it cannot be given with. */
  conflicts?: string[];
  /** The name of its value in the help, if it takes one. */
  value?: string;
  choices?: readonly string[];
  /** One that gives a list lets the option be repeated. */
  parse?: (written: string) => unknown;
  /** Makes the parameter from what was parsed. */
  collect?: (parsed: never) => unknown;
}

/** `usage` is as the help shows it, such as "--base <ref>". */
export function row(
  usage: string,
  param: string,
  help: string | Wording,
  more?: Partial<OptionRow>,
): OptionRow {
  const [flag = "", value] = usage.slice(2).split(" ");
  return { flag, value: value?.slice(1, -1), param, help: [help].flat(), ...more };
}

/** The parameters that the given options set, and none that was left open. */
export function paramsFrom(rows: OptionRow[], valueOf: (option: OptionRow) => unknown) {
  const params: Record<string, unknown> = {};
  for (const option of rows) {
    const parsed = valueOf(option);
    if (parsed === undefined) continue;
    const value = option.collect ? option.collect(parsed as never) : parsed;
    const [name = "", part] = option.param.split(".");
    params[name] = part === undefined ? value : { ...(params[name] as object), [part]: value };
  }
  return params;
}
