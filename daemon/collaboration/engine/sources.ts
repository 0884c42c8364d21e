import { readFileSync } from "node:fs";
import { mkdir, readFile, stat } from "node:fs/promises";
import { basename, isAbsolute, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { messageOf } from "../../host/errors";
import { sha256 } from "../../host/sha256";
import { decodeText } from "../../host/text";
import { BridgeError } from "../../protocol/errors";
import { Refusal } from "./refusal";
import type { SourceFile } from "./state/records";

const MAX_SOURCE_BYTES = 5_000_000;

export interface LoadedSource {
  name: string;
  bytes: Uint8Array;
}

/** Reads the user's files, and gives two with the same name different ones. */
export async function loadSources(paths: string[]): Promise<LoadedSource[]> {
  const sources: LoadedSource[] = [];
  for (const path of new Set(paths)) {
    const isTaken = (name: string) =>
      sources.some((source) => source.name.toLowerCase() === name.toLowerCase());
    let name = basename(path);
    for (let copy = 2; isTaken(name); copy += 1) name = `${copy}-${basename(path)}`;
    sources.push({ name, bytes: await loadSource(path) });
  }
  return sources;
}

async function loadSource(path: string): Promise<Uint8Array> {
  const refuse = (problem: string) => new BridgeError("invalid_input", `Source ${path} ${problem}`);
  const unreadable = (error: unknown) => {
    throw refuse(`cannot be read (${messageOf(error)}). Check the path.`);
  };
  if (!isAbsolute(path)) throw refuse("is not an absolute path. Give the whole path.");

  const stats = await stat(path).catch(unreadable);
  if (!stats.isFile()) throw refuse("is not a regular file. Name each file by itself.");
  if (stats.size > MAX_SOURCE_BYTES) {
    throw refuse(`is larger than ${MAX_SOURCE_BYTES / 1e6} MB. Supply the part that matters.`);
  }
  const bytes = await readFile(path).catch(unreadable);
  try {
    decodeText(bytes);
  } catch {
    throw refuse("is not UTF-8 text. Save it as UTF-8; from a PDF or a document, export the text.");
  }
  return bytes;
}

export async function saveSources(dir: string, sources: LoadedSource[]): Promise<SourceFile[]> {
  await mkdir(join(dir, "source"), { recursive: true });
  for (const { name, bytes } of sources) {
    await writeFileAtomic(join(dir, "source", name), Buffer.from(bytes));
  }
  return sources.map(({ name, bytes }) => ({
    name,
    sha256: sha256(bytes),
    chars: decodeText(bytes).length,
  }));
}

export function readSource(dir: string, file: SourceFile): string {
  const bytes = readFileSync(join(dir, "source", file.name));
  if (sha256(bytes) !== file.sha256) {
    throw new Refusal("That file has been changed since the user supplied it. Tell the user.");
  }
  return decodeText(bytes);
}
