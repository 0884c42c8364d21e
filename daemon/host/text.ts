import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";

/** UTF-8, or whatever a byte order mark says. Throws if the bytes are neither. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes);
}

/** Nothing for other bytes. A NUL is valid UTF-8, but marks a binary file or UTF-16 with no mark. */
export function decodeIfText(bytes: Uint8Array): string | undefined {
  try {
    const text = decodeText(bytes);
    return text.includes("\0") ? undefined : text;
  } catch {
    return undefined;
  }
}
