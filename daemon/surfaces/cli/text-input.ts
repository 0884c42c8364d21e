import { createReadStream } from "node:fs";
import { Option } from "commander";
import { messageOf } from "../../host/errors";
import { readUpTo } from "../../host/streams";
import { decodeIfText } from "../../host/text";
import { BridgeError } from "../../protocol/errors";

const STANDARD_INPUT = "-";
/** Far above the longest prompt. It ends a stream that never does. */
const MAX_INPUT_BYTES = 5_000_000;

/** The words as typed or, for a dash, what is on standard input. */
export async function typedOrPiped(typed: string): Promise<string> {
  return typed === STANDARD_INPUT ? readText(typed) : typed;
}

/** The text of a file or, for a dash, of standard input. */
export async function readText(path: string): Promise<string> {
  const isPiped = path === STANDARD_INPUT;
  const refuse = (problem: string) =>
    new BridgeError("invalid_input", `${isPiped ? "Standard input" : path} ${problem}`);

  const stream = isPiped ? process.stdin : createReadStream(path);
  const bytes = await readUpTo(MAX_INPUT_BYTES, stream).catch((error: unknown) => {
    throw refuse(`cannot be read (${messageOf(error)}). Name a text file.`);
  });
  if (!bytes) {
    throw refuse(`has more than ${MAX_INPUT_BYTES / 1e6} MB. Give the part that matters.`);
  }
  const text = decodeIfText(bytes);
  if (text === undefined) {
    throw refuse(
      'is not UTF-8 text, or holds NUL bytes. If it is in another encoding, such as Windows-1252, convert it first, as with "iconv -f WINDOWS-1252 -t UTF-8". An image or a document goes with "new --source" or "ask --file".',
    );
  }
  return text;
}

export interface GoalOptions {
  goal?: string;
  goalFile?: string;
}

/** Not in the table of options, because only a terminal has the user's files at hand. */
export function goalFileOption(): Option {
  const help = "read the goal from this file; --goal - reads it from standard input";
  return new Option("--goal-file <file>", help).conflicts("goal");
}

export async function goalOf({ goal, goalFile }: GoalOptions): Promise<string | undefined> {
  if (goalFile !== undefined) return readText(goalFile);
  return goal === undefined ? undefined : typedOrPiped(goal);
}
