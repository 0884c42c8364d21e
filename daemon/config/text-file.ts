import { readFileSync, statSync } from "node:fs";
import { messageOf } from "../host/errors";
import { decodeText } from "../host/text";
import { BridgeError } from "../protocol/errors";

const MAX_SETTINGS_FILE_BYTES = 128 * 1024;

/** Word processors and phones type these. No parser takes them for quotes. */
export const CURLY_QUOTE = /^[“”‘’„]/;
export const STRAIGHT_QUOTES_ADVICE = 'this value is in curly quotes. Use straight ones (")';

/** Reads a small file of settings. One that does not exist counts as empty. */
export function readSettingsFile(path: string): string {
  const refusal = (problem: string) => new BridgeError("bad_config", `${path}: ${problem}`);

  let bytes: Buffer;
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return "";
    if (!stats.isFile()) throw new Error("it is not a regular file");
    if (stats.size > MAX_SETTINGS_FILE_BYTES) {
      throw new Error(`it is larger than the limit of ${MAX_SETTINGS_FILE_BYTES / 1024} KiB`);
    }
    bytes = readFileSync(path);
  } catch (error) {
    throw refusal(`cannot be read: ${messageOf(error)}.`);
  }

  try {
    return decodeText(bytes);
  } catch {
    throw refusal("is not UTF-8 text. Save it with the encoding UTF-8.");
  }
}
