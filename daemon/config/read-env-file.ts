import { parse } from "dotenv";
import { BridgeError } from "../protocol/errors";
import { CURLY_QUOTE, readSettingsFile, STRAIGHT_QUOTES_ADVICE } from "./text-file";

/** Names that mean something only in capitals. Others, such as http_proxy, are right as they are. */
const CAPITALS_ONLY = /^PATH$|^MATTERMOST_|_(API_KEY|WORKDIR|WORKER_HOT_RELOAD)$/i;

/** Refuses a line that dotenv would skip or misread without a word. No message repeats a value. */
export function readEnvFile(path: string): Record<string, string> {
  const text = readSettingsFile(path);
  const variables = parseKeepingHashes(text);
  const laterLines = Object.values(variables).flatMap((value) => value.split("\n").slice(1));
  const continuations = new Set(laterLines.map(withoutQuoteAndComment));

  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    if (/^\s*(#|$)/.test(line) || continuations.has(withoutQuoteAndComment(line))) continue;
    const problem = problemOf(line, variables);
    if (problem) throw new BridgeError("bad_config", `${path}:${index + 1}: ${problem}`);
  }
  return variables;
}

/** dotenv cuts a bare value at any `#`. As in a shell, only one after a space begins a comment. */
function parseKeepingHashes(text: string): Record<string, string> {
  const STAND_IN = "\0";
  const masked = text.replace(/(?<![\s"'`]|^)#/g, STAND_IN);
  const entries = Object.entries(parse(masked));
  return Object.fromEntries(
    entries.map(([name, value]) => [name, value.replaceAll(STAND_IN, "#")]),
  );
}

function withoutQuoteAndComment(line: string): string {
  return line.replace(/["'`]\s*(#.*)?$/, "").trim();
}

function problemOf(line: string, variables: Record<string, string>): string | undefined {
  const [name] = Object.keys(parse(line));
  if (name === undefined) return "this line is not NAME=value. Correct it, or put # before it.";
  if (CAPITALS_ONLY.test(name) && name !== name.toUpperCase()) {
    return `${name}: letter case matters. Did you mean "${name.toUpperCase()}"?`;
  }
  const value = variables[name] ?? "";
  if (CURLY_QUOTE.test(value)) return `${name}: ${STRAIGHT_QUOTES_ADVICE}.`;
  const quote = /^[^=]*=\s*(["'])/.exec(line)?.[1];
  if (quote && value.startsWith(quote)) return `${name}: its quote must close at the value's end.`;
  return undefined;
}
