import * as z from "zod";
import type { Files } from "../../../repository/files/files";
import { Refusal } from "../refusal";
import { readSource } from "../sources";
import type { SourceFile } from "../state/records";
import type { StoredRun } from "../state/stored-run";
import { containsQuote, quoted } from "../text";
import { type Caller, defineTool, offset, page } from "./tool";

export const WEB_ADDRESS = /^https?:\/\//i;
/** How a place in a file begins, as in "notes.md:3", "notes.md#L3" or "plan.pdf, p. 4". */
const PLACE = /^[:#,;\s(]/;

export const sourceRead = defineTool({
  name: "source_read",
  effect: "reads",
  description: "Read a file that the user supplied.",
  input: z.strictObject({ name: z.string(), offset }),
  run(input, stored, { seat, turnId, dir }) {
    const file = findSourceFile(stored, input.name);
    if (!file) throw new Refusal(`The user supplied no such file. Supplied: ${namesIn(stored)}.`);
    if (file.mimeType) {
      return "That is an image, so it has no text. It was attached to the first message of your session.";
    }
    const content = page(readSource(dir, file), input.offset, "source_read");
    stored.add("research", { seat, turnId, kind: "read", target: file.name, at: stored.now() });
    return content;
  },
});

/** The file that a model means, in any case, with "./" before it or a line or page after it. */
export function findSourceFile({ run }: StoredRun, reference: string): SourceFile | undefined {
  const exact = run.sources.find(({ name }) => name === reference);
  if (exact) return exact;

  const given = keyOf(reference).replace(/^(\.\/)+/, "");
  const isMeant = ({ name }: SourceFile) =>
    [keyOf(name), `source/${keyOf(name)}`].some(
      (key) => given === key || (given.startsWith(key) && PLACE.test(given.slice(key.length))),
    );
  return run.sources.filter(isMeant).sort((a, b) => b.name.length - a.name.length)[0];
}

/**
 * Checks a quotation against the user's files, and throws a Refusal if it is not there. It gives
 * nothing if the source is on the web or in the repository.
 */
export function suppliedOrigin(
  stored: StoredRun,
  { dir, snapshotFiles }: Pick<Caller, "dir" | "snapshotFiles">,
  { source, quote }: { source: string; quote: string },
): { source: string; quoteChecked: boolean } | undefined {
  if (stored.run.sources.length === 0 || WEB_ADDRESS.test(source)) return undefined;
  const file = findSourceFile(stored, source);
  if (!file && snapshotFiles) return undefined;
  // Otherwise any spelling that is not recognised would carry a quotation past the check.
  if (!file) {
    throw new Refusal(
      `The source ${quoted(source)} is neither a whole URL nor a file that the user supplied. Supplied: ${namesIn(stored)}.`,
    );
  }
  if (file.mimeType) return { source: file.name, quoteChecked: false };
  if (containsQuote(readSource(dir, file), quote)) return { source: file.name, quoteChecked: true };
  if (snapshotFiles && hasFile(snapshotFiles, source.replace(/:[\d-]+$/, ""))) return undefined;
  throw new Refusal(
    `That quote is not in ${quoted(file.name)}. Copy one continuous passage exactly from source_read.`,
  );
}

function keyOf(name: string): string {
  return name.normalize("NFC").toLowerCase().replaceAll("\\", "/").replace(/["`]/g, "").trim();
}

function namesIn({ run }: StoredRun): string {
  return run.sources.map(({ name }) => quoted(name)).join(", ") || "none";
}

function hasFile(files: Files, path: string): boolean {
  try {
    files.text(path);
    return true;
  } catch {
    return false;
  }
}
