import { didYouMean } from "../../../config/suggest";
import { BridgeError, messageOf } from "../../../protocol/errors";

/** An option's parser, or "flag" if it takes no value. */
type Specs = Record<string, ((value: string) => unknown) | "flag">;
export type Values<Options extends Specs> = {
  [Name in keyof Options]?: Options[Name] extends (value: string) => infer Value ? Value : true;
};

// A phone turns -- into a dash, and straight quotes into curly ones.
const OPTION = /```[^]*?```|`[^`\n]*`|(?<=^|\s)(?:--|[—–]-?)([a-z][a-z-]*)(?=[=\s]|$)/gi;
const VALUE = /^(?:=|[ \t]+)(?:["“„]([^"“”]*)["“”]|['‘]([^'’]*)['’]|`([^`]*)`|(?!--|[—–])(\S+))/;

/** Takes the known options out of free text, wherever they stand outside code. */
export function readOptions<Options extends Specs>(args: string, specs: Options) {
  const options: Record<string, unknown> = {};
  let text = "";
  let end = 0;
  for (const match of args.matchAll(OPTION)) {
    const name = match[1]?.toLowerCase();
    if (name === undefined || match.index < end) continue;
    const before = args.slice(end, match.index);
    const spec = Object.hasOwn(specs, name) ? specs[name] : undefined;
    if (!spec) {
      // Once the text has begun, it may well be about some program's option.
      if ((text + before).trim() !== "") continue;
      throw refusal(`There is no option --${name}. ${didYouMean(name, Object.keys(specs))}`);
    }
    text += before.trimEnd();
    end = match.index + match[0].length;
    if (spec === "flag") {
      options[name] = true;
      continue;
    }
    const value = VALUE.exec(args.slice(end));
    if (!value) throw refusal(`--${name} needs a value.`);
    options[name] = parsed(`--${name}`, spec, value.slice(1).join(""));
    end += value[0].length;
  }
  return { options: options as Values<Options>, text: (text + args.slice(end)).trim() };
}

export function parsed<Value>(what: string, parse: (value: string) => Value, value: string): Value {
  try {
    return parse(value);
  } catch (error) {
    throw refusal(`${what}: ${messageOf(error)}`);
  }
}

function refusal(message: string): BridgeError {
  return new BridgeError("invalid_input", message);
}

/** A phone capitalises words by itself. */
export function agentNamed(names: string[], written: string): string {
  return names.find((name) => name.toLowerCase() === written.toLowerCase()) ?? written;
}

export function required(text: string, example: string): string {
  if (text) return text;
  throw new BridgeError("invalid_input", `That needs more words, as in \`${example}\`.`);
}
