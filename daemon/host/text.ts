import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";

/** UTF-8, or whatever a byte order mark says. Throws if the bytes are neither. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes);
}
