import { crc32, deflateSync } from "node:zlib";

/** A grey square, which a test can tell from another by its size. */
export function png(size: number): Buffer {
  const header = Buffer.concat([uint32(size), uint32(size), Buffer.from([8, 0, 0, 0, 0])]);
  const row = Buffer.alloc(size + 1, 128).fill(0, 0, 1);
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", header),
    chunk("IDAT", deflateSync(Buffer.concat(Array(size).fill(row)))),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

function chunk(type: string, data: Buffer): Buffer {
  const body = Buffer.concat([Buffer.from(type), data]);
  return Buffer.concat([uint32(data.length), body, uint32(crc32(body))]);
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
