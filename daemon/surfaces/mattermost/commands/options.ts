import { didYouMean } from "../../../config/suggest";
import { messageOf } from "../../../host/errors";
import { type OptionRow, paramsFrom } from "../../../present/options/option";
import { invalidInput } from "../../../protocol/errors";

/**
 * An option's parser, "flag" if it takes no value, or the pattern of a value that it may take.
 * An option whose parser gives a list can be repeated.
 */
type Specs = Record<string, ((value: string) => unknown) | "flag" | RegExp>;
type ValueOf<Spec> = Spec extends (value: string) => infer Value
  ? Value
  : Spec extends RegExp
    ? string | true
    : true;
export type Values<Options extends Specs> = {
  [Name in keyof Options]?: ValueOf<Options[Name]>;
};

// A phone turns -- into a dash, and straight quotes into curly ones.
const OPTION = /```[^]*?```|`[^`\n]*`|(?<=^|\s)(?:--|[—–]-?)([a-z][a-z-]*)(?=[=\s]|$)/gi;
const VALUE = /^(?:=|[ \t]+)(?:["“„]([^"“”]*)["“”]|['‘]([^'’]*)['’]|`([^`]*)`|(?!--|[—–])(\S+))/;

/** For a goal or a prompt, in which nothing is an option once it has begun. */
export function readLeadingOptions<Options extends Specs>(args: string, specs: Options) {
  return readOptions(args, specs, "before");
}

/** Takes the known options out from around an id or a few words. */
export function readOptions<Options extends Specs>(
  args: string,
  specs: Options,
  place: "before" | "anywhere" = "anywhere",
) {
  const options: Record<string, unknown> = {};
  let text = "";
  let end = 0;
  for (const match of args.matchAll(OPTION)) {
    const name = match[1]?.toLowerCase();
    if (name === undefined || match.index < end) continue;
    const before = args.slice(end, match.index);
    const hasTextBegun = (text + before).trim() !== "";
    if (hasTextBegun && place === "before") break;
    const spec = Object.hasOwn(specs, name) ? specs[name] : undefined;
    if (!spec) {
      if (hasTextBegun) continue;
      throw invalidInput(`There is no option --${name}. ${didYouMean(name, Object.keys(specs))}`);
    }
    text += before.trimEnd();
    end = match.index + match[0].length;
    const [whole = "", ...forms] = VALUE.exec(args.slice(end)) ?? [];
    const written = forms.join("");
    if (spec === "flag" || (spec instanceof RegExp && !spec.test(written))) {
      options[name] = true;
      continue;
    }
    if (!whole) throw invalidInput(`--${name} needs a value.`);
    const value = spec instanceof RegExp ? written : parsed(`--${name}`, spec, written);
    options[name] = Array.isArray(value) ? [options[name] ?? [], value].flat() : value;
    end += whole.length;
  }
  return { options: options as Values<Options>, text: (text + args.slice(end)).trim() };
}

export function specsOf(rows: OptionRow[], agents: string[] = []): Specs {
  const specOf = ({ value, parse }: OptionRow): Specs[string] => {
    if (value === "agent") return (name) => agentNamed(agents, name);
    return value === undefined ? "flag" : (parse ?? String);
  };
  return Object.fromEntries(rows.map((row) => [row.flag, specOf(row)]));
}

export function paramsIn(rows: OptionRow[], options: Record<string, unknown>) {
  return paramsFrom(rows, ({ flag }) =>
    options[flag] === true ? !flag.startsWith("no-") : options[flag],
  );
}

export function parsed<Value>(what: string, parse: (value: string) => Value, value: string): Value {
  try {
    return parse(value);
  } catch (error) {
    throw invalidInput(`${what}: ${messageOf(error)}`);
  }
}

/** A phone adds capitals and a full stop by itself. */
export function agentNamed(names: string[], written: string): string {
  const meant = written.toLowerCase().replace(/\.$/, "");
  return names.find((name) => name.toLowerCase() === meant) ?? written;
}

export function required(text: string, example: string): string {
  if (text) return text;
  throw invalidInput(`That needs more words, as in \`${example}\`.`);
}

export function unquoted(written: string): string {
  return written.replace(/^[`"“](.*)[`"”]$/, "$1");
}
