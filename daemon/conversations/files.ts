import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { type FileHandle, mkdir, open } from "node:fs/promises";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { messageOf } from "../host/errors";
import { READ_WITHOUT_WAITING } from "../host/open-flags";
import type { ThreadFile } from "../protocol/conversation";
import { MAX_FILE_BYTES } from "../protocol/conversation-api";
import { BridgeError } from "../protocol/errors";

const MAX_NAME_BYTES = 200;

/** One path segment that is valid everywhere, and as close to `name` as that allows. */
export function safeFileName(name: string): string {
  const plain = path.win32
    .basename(name)
    .replace(/[\p{Cc}\p{Cs}\p{Bidi_Control}<>:"|?*]/gu, "_")
    .replace(/^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))/i, "_");
  // The end is kept, since the extension tells the type.
  const characters = Array.from(plain).slice(-MAX_NAME_BYTES);
  while (Buffer.byteLength(characters.join("")) > MAX_NAME_BYTES) characters.shift();
  return characters.join("").replace(/[. ]+$/, "") || "file";
}

/** Copies what an open file holds into a folder of its own. */
export async function copyInto(
  folder: string,
  name: string,
  source: FileHandle,
): Promise<ThreadFile> {
  const stats = await source.stat();
  if (!stats.isFile()) throw new Error("it is not a regular file (pack a folder into an archive)");
  refuseIfTooLarge(stats.size);

  const safeName = safeFileName(name);
  const target = path.join(folder, safeName);
  const hash = createHash("sha256");
  let bytes = 0;
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await pipeline(
    source.createReadStream({ autoClose: false }),
    async function* (chunks: AsyncIterable<Buffer>) {
      for await (const chunk of chunks) {
        bytes += chunk.length;
        // It may have grown since it was measured.
        refuseIfTooLarge(bytes);
        hash.update(chunk);
        yield chunk;
      }
    },
    createWriteStream(target, { flags: "wx", mode: 0o600, flush: true }),
  );
  const { default: mime } = await import("mime");
  const mimeType = mime.getType(safeName) ?? "application/octet-stream";
  return { path: target, name: safeName, mimeType, bytes, sha256: hash.digest("hex") };
}

function refuseIfTooLarge(bytes: number): void {
  if (bytes <= MAX_FILE_BYTES) return;
  throw new BridgeError("too_large", `it is larger than ${MAX_FILE_BYTES / 2 ** 20} MiB`);
}

export async function copyAttachments(
  folder: string,
  attachments: { path: string; name?: string }[],
): Promise<ThreadFile[]> {
  const copies: ThreadFile[] = [];
  for (const [index, attachment] of attachments.entries()) {
    let source: FileHandle | undefined;
    try {
      if (!path.isAbsolute(attachment.path)) throw new Error("its path is not absolute");
      source = await open(attachment.path, READ_WITHOUT_WAITING);
      const name = attachment.name ?? attachment.path;
      copies.push(await copyInto(path.join(folder, String(index + 1)), name, source));
    } catch (error) {
      const code = error instanceof BridgeError ? error.code : "invalid_input";
      const which = attachment.name ?? attachment.path;
      throw new BridgeError(code, `Cannot attach ${which}: ${messageOf(error)}. Nothing was sent.`);
    } finally {
      await source?.close();
    }
  }
  return copies;
}
