import { BridgeError, invalidInput } from "../protocol/errors";

export const MAX_REQUEST_BYTES = 8 * 2 ** 20;

const HEADER_END = "\r\n\r\n";
const MAX_HEADER_BYTES = 1024;
/** Bare JSON, or lines without CR: their senders would otherwise wait for ever. */
const CANNOT_BE_HEADER = /^[^a-z]|[^\r]\n/i;

export function encodeFrame(message: unknown): Buffer {
  const body = JSON.stringify(message);
  return Buffer.from(`Content-Length: ${Buffer.byteLength(body)}${HEADER_END}${body}`);
}

/** Splits a stream framed as vscode-jsonrpc does it, whose own reader has no limit on size. */
export class FrameDecoder {
  private chunks: Buffer[] = [];
  private buffered = 0;
  private bodyBytes: number | undefined;

  constructor(private readonly maxBodyBytes: number) {}

  /** The bodies that this chunk completes. After an error, the stream cannot be read further. */
  *push(chunk: Buffer): Generator<string> {
    this.chunks.push(chunk);
    this.buffered += chunk.length;
    for (;;) {
      this.bodyBytes ??= this.readHeader();
      if (this.bodyBytes === undefined || this.buffered < this.bodyBytes) return;
      const body = this.take(this.bodyBytes);
      this.bodyBytes = undefined;
      yield body.toString("utf8");
    }
  }

  private readHeader(): number | undefined {
    const start = this.joined().toString("latin1", 0, MAX_HEADER_BYTES);
    const end = start.indexOf(HEADER_END);
    const mayBeHeader = !CANNOT_BE_HEADER.test(start) && start.length < MAX_HEADER_BYTES;
    if (end === -1 && mayBeHeader) return undefined;

    const length = /^content-length: *(\d+) *$/im.exec(start.slice(0, Math.max(end, 0)))?.[1];
    if (length === undefined) {
      const message = 'Start each message with "Content-Length: N" and an empty line, in CRLF.';
      throw invalidInput(message);
    }
    if (Number(length) > this.maxBodyBytes) {
      const message = `A message of ${length} bytes is over the limit of ${this.maxBodyBytes}.`;
      throw new BridgeError("too_large", message);
    }
    this.take(end + HEADER_END.length);
    return Number(length);
  }

  private take(bytes: number): Buffer {
    const all = this.joined();
    this.chunks = [all.subarray(bytes)];
    this.buffered -= bytes;
    return all.subarray(0, bytes);
  }

  private joined(): Buffer {
    const [first] = this.chunks;
    return first?.length === this.buffered ? first : Buffer.concat(this.chunks);
  }
}
