// The copies of the user's files in a run's folder.
import { readFileSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { sha256 } from "../../host/sha256";
import { decodeText } from "../../host/text";
import { BridgeError } from "../../protocol/errors";
import type { Attachment } from "../../protocol/turn";
import { Refusal } from "./refusal";
import { type LoadedSource, textOf } from "./source/content";
import type { SourceFile } from "./state/records";

/** A path in the run's folder, and the SHA-256 of what was written there. */
type Copy = [path: string, hash: string];

function originalOf(file: SourceFile): Copy {
  return [`source/${file.name}`, file.sha256];
}

function documentTextOf({ name, textSha256 }: SourceFile): Copy | undefined {
  return textSha256 === undefined ? undefined : [`source-text/${name}.txt`, textSha256];
}

/** For the receipt. */
export function sourceCopies(files: SourceFile[]): Copy[] {
  const copies = files.flatMap((file) => [originalOf(file), documentTextOf(file)]);
  return copies.filter((copy) => copy !== undefined);
}

export async function saveSources(dir: string, sources: LoadedSource[]): Promise<SourceFile[]> {
  async function save([path]: Copy, content: Uint8Array | string): Promise<void> {
    await mkdir(dirname(join(dir, path)), { recursive: true });
    await writeFileAtomic(join(dir, path), Buffer.from(content));
  }

  await mkdir(join(dir, "source"), { recursive: true });
  const files: SourceFile[] = [];
  for (const source of sources) {
    const { bytes, documentText, ...described } = source;
    const file: SourceFile = {
      ...described,
      sha256: sha256(bytes),
      chars: textOf(source).length,
      textSha256: documentText === undefined ? undefined : sha256(documentText),
    };
    await save(originalOf(file), bytes);
    const textCopy = documentTextOf(file);
    if (textCopy) await save(textCopy, textOf(source));
    files.push(file);
  }
  return files;
}

function readIfIntact(dir: string, [path, hash]: Copy): Buffer | undefined {
  try {
    const bytes = readFileSync(join(dir, path));
    return sha256(bytes) === hash ? bytes : undefined;
  } catch {
    return undefined;
  }
}

/** The text of a file that is not an image. */
export function readSource(dir: string, file: SourceFile): string {
  const bytes = readIfIntact(dir, documentTextOf(file) ?? originalOf(file));
  if (!bytes) {
    throw new Refusal("That file has been changed since the user supplied it. Tell the user.");
  }
  return decodeText(bytes);
}

/** An earlier run's sources, as it had them, for its follow-up. */
export function reloadSources(dir: string, files: SourceFile[]): LoadedSource[] {
  function read(copy: Copy): Buffer {
    const bytes = readIfIntact(dir, copy);
    if (bytes) return bytes;
    const problem = `${join(dir, copy[0])} is gone or was changed, and a follow-up needs it.`;
    throw new BridgeError("conflict", `${problem} Put it back, or start a new run.`);
  }
  return files.map((file) => {
    const { name, mimeType, omissions } = file;
    const textCopy = documentTextOf(file);
    const documentText = textCopy && read(textCopy).toString();
    return { name, bytes: read(originalOf(file)), mimeType, documentText, omissions };
  });
}

/** Less any that is no longer what the user supplied. */
export function imageAttachments(dir: string, files: SourceFile[]): Attachment[] {
  return files.flatMap((file) => {
    const { name, mimeType } = file;
    const copy = originalOf(file);
    return mimeType && readIfIntact(dir, copy) ? { name, mimeType, path: join(dir, copy[0]) } : [];
  });
}
